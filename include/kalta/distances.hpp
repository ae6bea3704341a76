#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::distances {

/// DTW and SBD take series of any lengths; the others need one length.
enum class Metric {
  /// Dynamic time warping (Sakoe and Chiba, 1978): the cheapest path of steps right, down and
  /// diagonal from the first pair of points to the last. O(n m) time, or O(n band).
  dtw,
  /// The shape-based distance (Paparrizos and Gravano, 2015): 1 minus the peak, over all shifts, of
  /// the normalised cross-correlation of the z-normalised series. A constant series is at 0 from
  /// another constant one and at 1 from the rest. O(n log n) time.
  sbd,
  euclidean,
  squared_euclidean,
  manhattan,
  /// The number of positions at which the values differ.
  hamming,
};

/// What a warping path pays for each pair of points.
enum class StepCost {
  /// The squared difference. The distance is the square root of the sum.
  squared,
  /// The absolute difference. The distance is the sum.
  absolute,
};

/// The enumerators by their names. They throw InvalidArgument, with the choices, for any other.
KALTA_API Metric metric_named(std::string_view name);
KALTA_API StepCost step_cost_named(std::string_view name);

struct Options {
  Metric metric = Metric::dtw;
  /// For DTW, the most that a path may stray from the diagonal, in points. Series of unequal length
  /// get their difference in length on top, so that there is always a path.
  std::optional<std::int64_t> band;
  /// For DTW.
  StepCost step_cost = StepCost::squared;
};

/// The symmetric matrix of the distances between all series. One that is empty, or holds NaN or
/// infinity, is at NaN from every series, itself included.
///
/// It runs on one device. Throws InvalidArgument if the lengths do not suit the metric, if `band`
/// is negative, or if an option for DTW is given with another metric.
KALTA_API Matrix pairwise(const BatchView& rows, const Options& options = {},
                          const Execution& execution = {});

/// The distance from each of `rows` (a row each) to each of `others` (a column each), as pairwise
/// defines it.
KALTA_API Matrix between(const BatchView& rows, const BatchView& others,
                         const Options& options = {}, const Execution& execution = {});

/// The distance between two series, as pairwise defines it.
KALTA_API double distance(const SeriesView& a, const SeriesView& b, const Options& options = {},
                          const Execution& execution = {});

}  // namespace kalta::distances
