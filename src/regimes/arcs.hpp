#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "regimes/plan.hpp"
#include "regimes/running_sums.hpp"
#include "regimes/search.hpp"

namespace kalta::regimes {

/// Joins the middle of a window to that of one of its three nearest neighbors, in samples.
struct Arc {
  std::int64_t earlier = 0;
  std::int64_t later = 0;
  /// One less the correlation of the two windows.
  double mismatch = 0;
};

/// The arcs of one scale.
struct Arcs {
  Scale scale;
  /// What one arc counts for among those of other scales.
  double weight = 1;
  /// The samples from one excerpt to the next, or 0 if every window took part.
  double stride = 0;
  /// In the order of their earlier ends.
  std::vector<Arc> list;

  /// Calls `visit` with each arc that has both ends in `interval`.
  template <class Visit>
  void for_each_within(Interval interval, Visit visit) const {
    auto arc = std::partition_point(list.begin(), list.end(),
                                    [&](const Arc& a) { return a.earlier < interval.first; });
    for (; arc != list.end() && arc->earlier < interval.end; ++arc) {
      if (arc->later < interval.end) visit(*arc);
    }
  }
};

/// The arcs among the windows of `part` of the series, by one join of at most `most_points`. The
/// values should vary by about 1.
Arcs find_arcs(const RunningSums& series, Interval part, Scale scale, std::int64_t most_points,
               const Execution& execution);

}  // namespace kalta::regimes
