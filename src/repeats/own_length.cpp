#include "repeats/own_length.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "repeats/extent.hpp"
#include "repeats/gather.hpp"
#include "repeats/pairs.hpp"
#include "repeats/selection.hpp"
#include "repeats/shape.hpp"
#include "runtime/small_jobs.hpp"

namespace kalta::repeats {
namespace {

// So many are tried however few motifs are wanted, as most are parts of a cycle or of each other.
constexpr std::int64_t fewest_seeds_a_rung = 4;
constexpr std::int64_t fewest_patterns = 12;
constexpr int growth_rounds = 2;
constexpr double faintest_correlation = 0.2;

// A whole is hardly more distinct than its best part, so length counts too. It must not lift what
// chance explains.
double merit(const Pattern& pattern) {
  const double excess = pattern.distinctness - chance_distinctness;
  return excess > 0 ? excess * std::cbrt(pattern.length) : excess;
}

void sort_by_merit(std::vector<Pattern>& patterns) {
  std::stable_sort(patterns.begin(), patterns.end(),
                   [](const Pattern& a, const Pattern& b) { return merit(a) > merit(b); });
}

std::vector<Pattern> seeds_of(const Signal& signal, const JoinPlan& rung, std::int64_t count,
                              const Execution& execution) {
  ClosePairs pairs(signal, rung, execution);
  std::vector<Pattern> seeds;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<Pair> pair = pairs.closest();
    if (!pair) break;
    auto [seed, lookalikes] = gather(signal, pairs.means(), {pair->first, rung.length}, execution);
    for (const std::int64_t start : lookalikes) pairs.take(start);
    if (seed.count() > 1) seeds.push_back(std::move(seed));
  }
  return seeds;
}

// The occurrences decide the extent, and the extent the occurrences.
Pattern grown(const Signal& signal, Pattern pattern, const Execution& execution) {
  for (int round = 0; round < growth_rounds; ++round) {
    const auto [start, length] = own_extent(signal, pattern);
    const bool has_settled = start == pattern.starts[0] && length == pattern.length;
    if (has_settled || !signal.can_occur(start, length)) break;
    const std::vector<double> means = signal.means(pattern_grain(length).step);
    Pattern next = gather(signal, means, {start, length}, execution).pattern;
    if (next.count() < 2 || next.distinctness < pattern.distinctness / 3) break;
    pattern = std::move(next);
  }
  return pattern;
}

}  // namespace

std::vector<Pattern> own_length_patterns(const Signal& signal, const Plan& plan, std::int64_t top,
                                         const Execution& execution, runtime::Monitor& monitor) {
  std::vector<std::vector<Pattern>> by_rung(plan.ladder.size());
  const auto climb = [&](std::int64_t i, const Execution& own) {
    const JoinPlan& rung = plan.ladder[i];
    by_rung[i] = seeds_of(signal, rung, std::max(top, fewest_seeds_a_rung),
                          runtime::as_step(own, monitor, as_work(rung.seconds())));
  };
  // One whole join of many windows needs all the threads, or a GPU.
  const bool has_large_join = std::ranges::any_of(
      plan.ladder, [](const JoinPlan& rung) { return rung.windows / rung.pieces > 1 << 16; });
  const auto rungs = std::ssize(plan.ladder);
  for (std::int64_t i = 0; i < rungs && has_large_join; ++i) climb(i, execution);
  runtime::for_each_small_job(
      has_large_join ? 0 : rungs, execution,
      [&](std::int64_t i, const Execution& own) { climb(rungs - 1 - i, own); });
  std::vector<Pattern> seeds;
  for (std::vector<Pattern>& some : by_rung) std::ranges::move(some, std::back_inserter(seeds));
  sort_by_merit(seeds);

  const std::int64_t wanted = std::max(top, fewest_patterns);
  std::vector<Pattern> patterns;
  for (Pattern& seed : seeds) {
    if (std::ssize(patterns) == wanted) break;
    // It would only grow into that pattern again.
    const auto holds_seed = [&](const Pattern& other) {
      return other.count() <= seed.count() + seed.count() / 4 + 1 &&
             covered_share(seed, other) > 0.9;
    };
    if (std::any_of(patterns.begin(), patterns.end(), holds_seed)) continue;
    patterns.push_back(grown(signal, std::move(seed), execution));
    monitor.advance(as_work(plan.growth_seconds) / wanted);
  }
  // The means of long stretches of noise can match by chance where the samples do not at all.
  std::erase_if(patterns, [&](const Pattern& pattern) {
    const Shape shape(signal, pattern.starts[0], pattern.length, {1, pattern.length});
    return shape.correlation(pattern.starts[1]) < faintest_correlation;
  });
  sort_by_merit(patterns);
  return patterns;
}

}  // namespace kalta::repeats
