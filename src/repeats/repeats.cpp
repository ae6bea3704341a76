#include "repeats/repeats.hpp"

#include "core/monitor.hpp"
#include "mining/operation.hpp"
#include "repeats/fixed_length.hpp"
#include "repeats/own_length.hpp"
#include "repeats/plan.hpp"
#include "repeats/selection.hpp"
#include "repeats/significance.hpp"

namespace kalta::repeats {
namespace {

// The closest pair of a cycle's length may be a rare kind of cycle.
constexpr std::int64_t kinds_of_cycle = 3;

}  // namespace

Repeats find_repeats(std::span<const double> values, const Request& request,
                     const Execution& execution) {
  const Plan plan = make_plan(std::ssize(values), request);
  detail::Monitor monitor("scan", execution, 1e9 * plan.seconds());
  const auto step_of = [&](double seconds) {
    return mining::as_step(execution, monitor, 1e9 * seconds);
  };
  const Signal signal(values);

  std::vector<Pattern> patterns;
  if (plan.fixed) {
    const std::int64_t top = request.length ? request.top : std::max(request.top, kinds_of_cycle);
    patterns = fixed_length_patterns(signal, *plan.fixed, top, step_of(plan.fixed->seconds()));
  }
  if (!request.length) {
    patterns = select_patterns(std::move(patterns),
                               own_length_patterns(signal, plan, request.top, execution, monitor),
                               request.top);
  }

  Repeats found{.notes = plan.notes};
  for (const Pattern& pattern : patterns) {
    const bool is_fixed = pattern.distinctness == 0;
    const Grain grain =
        is_fixed ? plan.fixed->grain : Grain::coarsest(pattern.length, means_in_pattern);
    Repeat& motif = found.motifs.emplace_back(at_full_resolution(signal, pattern, grain.step));
    if (request.surrogates <= 0 || request.length) continue;
    add_p_values(signal, {&motif, 1}, {is_fixed ? plan.fixed->pieces : 1, !is_fixed},
                 request.surrogates, step_of(plan.surrogate_seconds / patterns.size()));
  }
  if (request.surrogates > 0 && request.length && !patterns.empty()) {
    add_p_values(signal, found.motifs, {plan.fixed->pieces}, request.surrogates,
                 step_of(plan.surrogate_seconds));
  }
  monitor.finish();
  return found;
}

double nominal_seconds(std::int64_t samples, const Request& request) {
  return make_plan(samples, request).seconds();
}

}  // namespace kalta::repeats
