#include "repeats/repeats.hpp"

#include <algorithm>

#include "core/operation.hpp"
#include "repeats/fixed_length.hpp"
#include "repeats/own_length.hpp"
#include "repeats/plan.hpp"
#include "repeats/selection.hpp"
#include "repeats/significance.hpp"
#include "runtime/monitor.hpp"

namespace kalta::repeats {

Repeats find_repeats(std::span<const double> values, const Request& request,
                     const Execution& execution) {
  const Plan plan = make_plan(std::ssize(values), request);
  runtime::Monitor monitor("scan", execution, as_work(plan.seconds()));
  const auto step_of = [&](double seconds) {
    return runtime::as_step(execution, monitor, as_work(seconds));
  };
  const Signal signal(values);
  const std::int64_t whole_samples = detail::count_finite(values);

  std::vector<Pattern> patterns;
  if (plan.fixed) {
    const auto find = request.length ? fixed_length_patterns : cycle_patterns;
    patterns = find(signal, *plan.fixed, request.top, step_of(plan.fixed->seconds()));
  }
  if (!request.length) {
    patterns = select_patterns(std::move(patterns),
                               own_length_patterns(signal, plan, request.top, execution, monitor),
                               whole_samples, request.top);
  }

  Repeats found{.notes = plan.notes};
  for (Pattern& pattern : patterns) {
    const Grain grain =
        pattern.has_own_length() ? pattern_grain(pattern.length) : plan.fixed->grain;
    const double correlation = align_at_full_resolution(signal, pattern, grain.step);
    found.motifs.push_back({pattern.length, pattern.starts, correlation});
  }
  if (request.surrogates > 0) {
    const auto chances = p_values(signal, patterns, plan.fixed ? plan.fixed->pieces : 1,
                                  request.surrogates, step_of(plan.surrogate_seconds));
    for (std::size_t i = 0; i < chances.size(); ++i) {
      found.motifs[i].p_value = chances[i];
      // Noise with the spectrum of a cycle has that cycle too, but that does not explain it away.
      if (chances[i] == 1 && !request.length && prevails(patterns[i], whole_samples)) {
        found.motifs[i].p_value = request.surrogates / (request.surrogates + 1.0);
      }
    }
  }
  if (request.length) {
    // Alignment, or a pair across two pieces, may have changed the order.
    std::stable_sort(
        found.motifs.begin(), found.motifs.end(),
        [](const Repeat& a, const Repeat& b) { return a.correlation > b.correlation; });
  }
  monitor.finish();
  return found;
}

double nominal_seconds(std::int64_t samples, const Request& request) {
  return make_plan(samples, request).seconds();
}

}  // namespace kalta::repeats
