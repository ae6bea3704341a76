#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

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
  /// Each series is so many successive rows of a batch, which have one length. They are compared
  /// together: under one warping path or one shift, with the costs of all channels added up.
  std::int64_t channels = 1;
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

/// The nearest few of some series to each of others.
struct Neighbors {
  /// A row for each series, the nearest first. Where there is none, it is infinite.
  Matrix distances;
  /// Their positions, in the same order, or -1.
  std::vector<std::int64_t> indices;
};

/// For each of `rows`, the `k` of `others` that are nearest by `between`. Ties go to the earlier.
/// Under DTW the CPU passes over those that a lower bound (Keogh, 2002) rules out. It throws as
/// pairwise does, or if `k` is under 1.
KALTA_API Neighbors nearest(const BatchView& rows, const BatchView& others, std::int64_t k,
                            const Options& options = {}, const Execution& execution = {});

struct WarpingPath {
  double distance = 0;
  /// The positions that are paired, from the first of both to the last of both.
  std::vector<std::int64_t> in_a;
  std::vector<std::int64_t> in_b;
};

/// The cheapest path of DTW between two series, each given as its channels. Going back from the
/// end, of steps that tie it takes the diagonal, and then that along `a`. It runs on the CPU, and
/// takes two bytes for each cell of the band. Throws InvalidArgument unless the metric is DTW, and
/// both series are finite and not empty.
KALTA_API WarpingPath warping_path(const BatchView& a, const BatchView& b,
                                   const Options& options = {}, const Execution& execution = {});

}  // namespace kalta::distances
