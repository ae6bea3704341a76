#include "repeats/selection.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::repeats {
namespace {

std::vector<std::int64_t> in_order(std::vector<std::int64_t> starts) {
  std::ranges::sort(starts);
  return starts;
}

std::int64_t usual_spacing(const Pattern& pattern) {
  const std::vector<std::int64_t> starts = in_order(pattern.starts);
  std::vector<std::int64_t> spacings;
  for (std::size_t i = 1; i < starts.size(); ++i) spacings.push_back(starts[i] - starts[i - 1]);
  return in_order(spacings)[(spacings.size() - 1) / 2];
}

bool stands_out(const Pattern& pattern, const Pattern& cycle) {
  if (pattern.distinctness < 2 || pattern.count() < 3) return false;
  if (4 * usual_spacing(pattern) < 5 * cycle.length) return false;
  return pattern.count() >= cycle.count() || covered_share(pattern, cycle) < 0.5;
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

std::vector<Pattern> select_patterns(std::vector<Pattern> cycles, std::vector<Pattern> distinct,
                                     std::int64_t top) {
  std::vector<Pattern> queue = std::move(distinct);
  if (!cycles.empty()) {
    std::stable_sort(cycles.begin(), cycles.end(),
                     [](const Pattern& a, const Pattern& b) { return a.count() > b.count(); });
    const auto rest = std::stable_partition(queue.begin(), queue.end(), [&](const Pattern& each) {
      return stands_out(each, cycles[0]);
    });
    queue.insert(rest, cycles[0]);
    queue.insert(queue.end(), cycles.begin() + 1, cycles.end());
  }

  std::vector<Pattern> selected;
  for (Pattern& pattern : queue) {
    if (std::ssize(selected) == top) break;
    double covered = 0;
    for (const Pattern& earlier : selected) covered += covered_share(pattern, earlier);
    if (covered < 0.5) selected.push_back(std::move(pattern));
  }
  return selected;
}

}  // namespace kalta::repeats
