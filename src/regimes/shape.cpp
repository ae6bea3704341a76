#include "regimes/shape.hpp"

#include <algorithm>
#include <cmath>

#include "regimes/cuts.hpp"

namespace kalta::regimes {
namespace {

// A split from a narrow interval must also divide the whole of its two regimes, which place it
// better. The weakest are tried first, since each that goes widens its neighbors' regimes.
void confirm(std::vector<Split>& splits, CutJudge& judge, std::int64_t size,
             const Execution& execution) {
  for (int round = 0; round < 3; ++round) {
    std::vector<bool> tried(splits.size());
    for (;;) {
      std::size_t weakest = splits.size();
      for (std::size_t i = 0; i < splits.size(); ++i) {
        if (tried[i] || splits[i].tested == between_neighbors(splits, i, size)) continue;
        if (weakest == splits.size() || splits[i].evidence < splits[weakest].evidence) weakest = i;
      }
      if (weakest == splits.size()) break;
      check_stop(execution);
      const Interval regimes = between_neighbors(splits, weakest, size);
      std::optional<Split> split = judge.best_split(regimes);
      // The longer regime may hide a change that was missed, which must not bring down the rest.
      const std::int64_t at = splits[weakest].at;
      const std::int64_t reach = std::min(at - regimes.first, regimes.end - at);
      if (!split && regimes.first > 0 && regimes.end < size) {
        split = judge.best_split({at - reach, at + reach});
      }
      if (split) {
        splits[weakest] = *split;
        tried[weakest] = true;
      } else {
        splits.erase(splits.begin() + weakest);
        tried.erase(tried.begin() + weakest);
      }
    }
  }
}

// From positions among the values that are present to samples.
void reopen_gaps(std::vector<Boundary>& boundaries, std::span<const double> values) {
  std::sort(boundaries.begin(), boundaries.end(),
            [](const Boundary& a, const Boundary& b) { return a.sample < b.sample; });
  std::int64_t sample = -1;
  std::int64_t rank = -1;
  for (Boundary& boundary : boundaries) {
    while (rank < boundary.sample) rank += !std::isnan(values[++sample]);
    boundary.sample = sample;
  }
}

}  // namespace

std::vector<Boundary> find_shape_changes(std::span<const double> values,
                                         const ShapeOptions& options, const Plan& plan,
                                         const Execution& execution) {
  const RunningSums series(values, options.period);
  const std::int64_t size = series.size();
  if (size < 2 * options.shortest) return {};

  CutJudge judge(series, options, plan, execution);
  // Narrower intervals hold too few arcs to pass.
  const std::int64_t narrowest =
      std::max<std::int64_t>(4 * options.shortest, 256 * size / plan.join_points);
  std::vector<Split> splits = search_splits(
      size, narrowest, [&](Interval interval) { return judge.best_split(interval); }, execution);
  confirm(splits, judge, size, execution);

  const std::int64_t points = std::max(plan.join_points / (std::ssize(splits) + 1), closer_points);
  std::vector<Boundary> boundaries;
  for (const Split& split : splits) {
    const std::int64_t at = judge.place(split, points);
    if (judge.is_abrupt(split, at, points)) {
      boundaries.push_back({at, judge.separation(split), Change::shape});
    }
  }
  reopen_gaps(boundaries, values);
  return boundaries;
}

}  // namespace kalta::regimes
