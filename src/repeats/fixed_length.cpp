#include "repeats/fixed_length.hpp"

#include <algorithm>
#include <cmath>

#include "repeats/pairs.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {

std::vector<Pattern> fixed_length_patterns(const Signal& signal, const JoinPlan& plan,
                                           std::int64_t top, const Execution& execution) {
  const std::int64_t step = plan.grain.step;
  ClosePairs pairs(signal, plan, execution);
  std::vector<Pattern> patterns;
  while (std::ssize(patterns) < top) {
    const std::optional<std::int64_t> first = pairs.closest();
    if (!first) break;
    Pattern& pattern = patterns.emplace_back(Pattern{plan.length});
    const auto add = [&](std::int64_t start) {
      pattern.starts.push_back(start);
      pairs.take(start);
    };
    add(*first);

    std::vector<double> distances =
        Shape(signal, *first, plan.length, plan.grain).correlations(pairs.means(), execution);
    for (double& value : distances) value = std::sqrt(std::max(1 - value, 0.0));
    const double typical = mining::quantile(distances, 0.5);
    for (std::int64_t i = 0; i < plan.windows; ++i) {
      if (!pairs.is_free(i * step)) distances[i] = HUGE_VAL;
    }
    const auto nearest = std::min_element(distances.begin(), distances.end());
    add((nearest - distances.begin()) * step);
    const double radius = std::clamp(2 * *nearest, typical / 4, typical / 2);
    for (const std::int64_t i : mining::ranked(distances, mining::Order::lowest_first, radius)) {
      if (pairs.is_free(i * step)) add(i * step);
    }
  }
  return patterns;
}

}  // namespace kalta::repeats
