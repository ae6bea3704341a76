#include "regimes/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kalta/error.hpp"

namespace kalta::regimes {
namespace {

// Intervals of `length` that cover `whole` and overlap by half or more, or `whole` itself.
std::vector<Interval> cover(Interval whole, std::int64_t length) {
  const std::int64_t slack = whole.length() - length;
  if (slack <= 0) return {whole};
  const std::int64_t moves = 2 * slack / length + 1;
  std::vector<Interval> intervals;
  for (std::int64_t i = 0; i <= moves; ++i) {
    const std::int64_t first = whole.first + slack * i / moves;
    intervals.push_back({first, first + length});
  }
  return intervals;
}

}  // namespace

std::vector<Split> search_splits(std::int64_t size, std::int64_t narrowest, const SplitTest& test,
                                 const Execution& execution) {
  std::map<std::int64_t, Split> found;
  std::set<Interval> exhausted;
  for (std::int64_t length = narrowest;; length = std::min(2 * length, size)) {
    std::vector<Split> passed;
    const auto search = [&](Interval regime) {
      if (regime.length() <= length && !exhausted.insert(regime).second) return;
      for (const Interval interval : cover(regime, length)) {
        check_stop(execution);
        if (const auto split = test(interval)) passed.push_back(*split);
      }
    };
    std::int64_t first = 0;
    for (const auto& entry : found) {
      search({first, entry.first});
      first = entry.first;
    }
    search({first, size});
    if (passed.empty() && length >= size) break;

    std::stable_sort(passed.begin(), passed.end(),
                     [](const Split& a, const Split& b) { return a.evidence > b.evidence; });
    for (const Split& split : passed) {
      const auto next = found.upper_bound(split.tested.first);
      if (next == found.end() || next->first >= split.tested.end) found.emplace(split.at, split);
    }
  }
  std::vector<Split> splits;
  for (const auto& entry : found) splits.push_back(entry.second);
  return splits;
}

Interval between_neighbors(const std::vector<Split>& splits, std::size_t i, std::int64_t size) {
  return {i > 0 ? splits[i - 1].at : 0, i + 1 < splits.size() ? splits[i + 1].at : size};
}

std::int64_t best_handover(Interval zone, const std::function<double(std::int64_t)>& excess) {
  std::int64_t best = zone.first;
  double sum = 0;
  double least = 0;
  for (std::int64_t i = zone.first; i + 1 < zone.end; ++i) {
    if (const double term = excess(i); !std::isnan(term)) sum += term;
    if (sum > least) continue;
    least = sum;
    best = i + 1;
  }
  return best;
}

void check_stop(const Execution& execution) {
  if (execution.stop.stop_requested()) throw Cancelled("scan: cancelled");
}

}  // namespace kalta::regimes
