#include "repeats/own_length.hpp"

#include <algorithm>

#include "mining/operation.hpp"
#include "repeats/extent.hpp"
#include "repeats/gather.hpp"
#include "repeats/pairs.hpp"
#include "repeats/selection.hpp"

namespace kalta::repeats {
namespace {

// Beyond those that are wanted, as some turn out to be the same.
constexpr std::int64_t spare_seeds = 4;
constexpr std::int64_t spare_patterns = 8;

void sort_by_distinctness(std::vector<Pattern>& patterns) {
  std::stable_sort(patterns.begin(), patterns.end(), [](const Pattern& a, const Pattern& b) {
    return a.distinctness > b.distinctness;
  });
}

void add_seeds(const Signal& signal, const JoinPlan& rung, std::int64_t count,
               const Execution& execution, std::vector<Pattern>& seeds) {
  ClosePairs pairs(signal, rung, execution);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<std::int64_t> first = pairs.closest();
    if (!first) return;
    Pattern seed = gather(signal, pairs.means(), *first, rung.length, execution);
    for (const std::int64_t start : seed.starts) pairs.take(start);
    if (seed.count() > 1) seeds.push_back(std::move(seed));
  }
}

// The occurrences decide the extent, and the extent the occurrences.
Pattern grown(const Signal& signal, Pattern pattern, const Execution& execution) {
  for (int round = 0; round < 2; ++round) {
    const auto [start, length] = own_extent(signal, pattern);
    if ((start == pattern.starts[0] && length == pattern.length) ||
        !signal.can_occur(start, length))
      break;
    const std::vector<double> means = signal.means(Grain::coarsest(length, means_in_pattern).step);
    Pattern next = gather(signal, means, start, length, execution);
    if (next.count() < 2) break;
    pattern = std::move(next);
  }
  return pattern;
}

}  // namespace

std::vector<Pattern> own_length_patterns(const Signal& signal, const Plan& plan, std::int64_t top,
                                         const Execution& execution, detail::Monitor& monitor) {
  std::vector<Pattern> seeds;
  for (const JoinPlan& rung : plan.ladder) {
    add_seeds(signal, rung, std::max(top, spare_seeds),
              mining::as_step(execution, monitor, 1e9 * rung.seconds()), seeds);
  }
  sort_by_distinctness(seeds);

  const std::int64_t wanted = std::max(top, spare_patterns);
  std::vector<Pattern> patterns;
  for (Pattern& seed : seeds) {
    if (std::ssize(patterns) == wanted) break;
    const auto holds_seed = [&](const Pattern& other) {
      return other.count() <= seed.count() + seed.count() / 4 + 1 &&
             covered_share(seed, other) > 0.9;
    };
    if (std::any_of(patterns.begin(), patterns.end(), holds_seed)) continue;
    patterns.push_back(grown(signal, std::move(seed), execution));
    monitor.advance(1e9 * plan.growth_seconds / wanted);
  }
  sort_by_distinctness(patterns);
  return patterns;
}

}  // namespace kalta::repeats
