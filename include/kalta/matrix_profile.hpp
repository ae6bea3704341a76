#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct MatrixProfileOptions {
  /// Compare shapes: give each window mean 0 and standard deviation 1 first. When false, the
  /// distance is plain Euclidean.
  bool normalize = true;
  /// Windows i and j are not compared when |i - j| <= exclusion. The default is ceil(window / 4)
  /// for a self-join, and no exclusion for an AB-join.
  std::optional<std::int64_t> exclusion;
};

/// Each window's nearest neighbour. Window i is the values from position i on.
struct MatrixProfile {
  /// The distance to the nearest window, or infinity where there is none.
  std::vector<double> distance;
  /// The position of that window, or -1.
  std::vector<std::int64_t> index;

  std::int64_t window = 0;
  bool normalize = true;
  /// The exclusion that was applied; empty for an AB-join without one.
  std::optional<std::int64_t> exclusion;
  /// Whether `index` points into the same series.
  bool self_join = true;
  /// The id of the device, or the list of devices, that did the work.
  std::string device;
};

/// The matrix profile of `a` (Yeh et al., "Matrix Profile I", 2016): for each of its
/// `a.size() - window + 1` windows, the nearest other window.
///
/// - A window that holds NaN or infinity has no neighbour and is nobody's neighbour.
/// - A window is constant when all its values are equal. Normalised, it is at distance 0 from
///   another constant window and sqrt(window) from any other.
/// - The distance is that of the neighbour named, and no window is nearer by more than 1e-6 (for
///   plain distance, by more than 1e-6 of the distance, so exact repeats give 0).
/// - One device gives the same bytes on every run, for any number of threads. Among neighbours
///   that tie within 1e-6, another device may name another.
///
/// Time grows with the square of the length, and memory in proportion to it.
/// Throws InvalidArgument if the window is under 3 or leaves no two windows to compare, or if every
/// window holds a gap.
KALTA_API MatrixProfile matrix_profile(SeriesView a, std::int64_t window,
                                       const MatrixProfileOptions& options = {},
                                       const Execution& execution = {});

/// The AB-join: for each window of `a`, the nearest window of `b`.
KALTA_API MatrixProfile matrix_profile(SeriesView a, std::int64_t window, SeriesView b,
                                       const MatrixProfileOptions& options = {},
                                       const Execution& execution = {});

}  // namespace kalta
