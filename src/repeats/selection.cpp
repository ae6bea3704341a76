#include "repeats/selection.hpp"

#include <algorithm>
#include <cstdlib>

namespace kalta::repeats {
namespace {

// Under it lie the stretches of irregular cycles in the UCR archive that happen to recur.
constexpr double clear_distinctness = 3;
// Of a motif, by those before it. It leaves room for cycles that overlap their neighbors.
constexpr double most_repeated = 0.4;

std::vector<std::int64_t> in_order(std::vector<std::int64_t> starts) {
  std::ranges::sort(starts);
  return starts;
}

// The occurrences that the next follows after about `period` samples.
std::int64_t count_in_step(const Pattern& pattern, std::int64_t period) {
  const std::vector<std::int64_t> starts = in_order(pattern.starts);
  std::int64_t count = 0;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (4 * std::abs(starts[i] - starts[i - 1] - period) <= period) ++count;
  }
  return count;
}

bool stands_out(const Pattern& pattern, const Pattern& cycle, std::int64_t samples) {
  // The period may come from the waves of a pattern, in a series that has none of its own.
  const bool is_within_pattern =
      covered_share(cycle, pattern) > 0.75 && 2 * pattern.count() * pattern.length < samples;
  if (!prevails(cycle, samples) || is_within_pattern) {
    return pattern.distinctness >= chance_distinctness;
  }

  const bool is_part_of_cycle = 2 * count_in_step(pattern, cycle.length) >= pattern.count();
  return pattern.distinctness >= clear_distinctness && !is_part_of_cycle &&
         covered_share(pattern, cycle) < 0.5;
}

// The covered share of the shorter of the two, so that a pattern that holds another repeats it.
double repeated_share(const Pattern& pattern, const Pattern& other) {
  return covered_share(pattern, other) * pattern.length / std::min(pattern.length, other.length);
}

}  // namespace

double covered_share(const Pattern& pattern, const Pattern& other) {
  const std::vector<std::int64_t> others = in_order(other.starts);
  double covered = 0;
  for (const std::int64_t start : pattern.starts) {
    const std::int64_t end = start + pattern.length;
    std::int64_t reached = start;
    for (auto next = std::upper_bound(others.begin(), others.end(), start - other.length);
         next != others.end() && *next < end; ++next) {
      const std::int64_t from = std::max(*next, reached);
      reached = std::min(*next + other.length, end);
      covered += reached - from;
    }
  }
  return covered / pattern.count() / pattern.length;
}

bool prevails(const Pattern& pattern, std::int64_t samples) {
  return !pattern.has_own_length() &&
         5 * count_in_step(pattern, pattern.length) * pattern.length >= samples;
}

std::vector<Pattern> select_patterns(std::vector<Pattern> cycles, std::vector<Pattern> distinct,
                                     std::int64_t samples, std::int64_t top) {
  std::vector<Pattern> queue = std::move(distinct);
  if (!cycles.empty()) {
    const auto rest = std::stable_partition(queue.begin(), queue.end(), [&](const Pattern& each) {
      return stands_out(each, cycles[0], samples);
    });
    queue.insert(rest, cycles[0]);
    queue.insert(queue.end(), cycles.begin() + 1, cycles.end());
  }

  std::vector<Pattern> selected;
  for (Pattern& pattern : queue) {
    if (std::ssize(selected) == top) break;
    double covered = 0;
    for (const Pattern& earlier : selected) covered += repeated_share(pattern, earlier);
    if (covered < most_repeated) selected.push_back(std::move(pattern));
  }
  return selected;
}

}  // namespace kalta::repeats
