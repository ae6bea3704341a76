#include "repeats/fixed_length.hpp"

#include <algorithm>
#include <cmath>

#include "repeats/pairs.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

// The closest pair of a period's length may be a rare kind of cycle.
constexpr std::int64_t kinds_of_cycle = 3;

// The radius is twice the pair's distance, kept between `least_radius` and a half of the usual one.
std::vector<Pattern> within_radius(const Signal& signal, const JoinPlan& plan, std::int64_t top,
                                   double least_radius, const Execution& execution) {
  const std::int64_t step = plan.grain.step;
  ClosePairs pairs(signal, plan, execution);
  std::vector<Pattern> patterns;
  while (std::ssize(patterns) < top) {
    const std::optional<Pair> pair = pairs.closest();
    if (!pair) break;
    Pattern& pattern = patterns.emplace_back(Pattern{plan.length});
    const auto add = [&](std::int64_t start) {
      pattern.starts.push_back(start);
      pairs.take(start);
    };
    add(pair->first);

    std::vector<double> distances =
        Shape(signal, pair->first, plan.length, plan.grain).correlations(pairs.means(), execution);
    for (double& value : distances) value = std::sqrt(std::max(1 - value, 0.0));
    const double usual = detail::quantile(distances, 0.5);
    for (std::int64_t i = 0; i < plan.windows; ++i) {
      if (!pairs.is_free(i * step)) distances[i] = HUGE_VAL;
    }
    // A window of another piece may be nearer than the pair's second.
    const auto nearest = std::min_element(distances.begin(), distances.end());
    add((nearest - distances.begin()) * step);
    const double radius = std::clamp(2 * *nearest, least_radius * usual, usual / 2);
    for (const std::int64_t i : mining::ranked(distances, mining::Order::lowest_first, radius)) {
      if (pairs.is_free(i * step)) add(i * step);
    }
  }
  return patterns;
}

}  // namespace

std::vector<Pattern> fixed_length_patterns(const Signal& signal, const JoinPlan& plan,
                                           std::int64_t top, const Execution& execution) {
  return within_radius(signal, plan, top, 0.25, execution);
}

std::vector<Pattern> cycle_patterns(const Signal& signal, const JoinPlan& plan, std::int64_t top,
                                    const Execution& execution) {
  std::vector<Pattern> cycles =
      within_radius(signal, plan, std::max(top, kinds_of_cycle), 0.5, execution);
  std::stable_sort(cycles.begin(), cycles.end(),
                   [](const Pattern& a, const Pattern& b) { return a.count() > b.count(); });
  return cycles;
}

}  // namespace kalta::repeats
