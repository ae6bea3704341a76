#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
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
  /// How many neighbors each window gets, from 1 to 1024. They may overlap each other.
  std::int64_t k = 1;
  /// For a self-join, also find the nearest earlier and the nearest later windows.
  bool left_right = false;
  /// Treat a window whose values are all equal, such as a stuck sensor's, as a gap.
  bool skip_constant = false;
  /// Stop searching after about so many seconds, and return the nearest found by then.
  std::optional<double> time_budget;
  /// A file that keeps the job's state, so that the same call resumes after any interruption. It is
  /// rewritten at least every minute, and is left in place when the job ends.
  std::filesystem::path checkpoint;
};

/// Each window's nearest neighbors. Window i is the values from position i on, and its `k`
/// neighbors are the elements from i * k on, nearest first.
struct MatrixProfile {
  /// Infinity where there is no neighbor.
  std::vector<double> distance;
  /// The neighbor's position, or -1.
  std::vector<std::int64_t> index;
  /// The same among earlier windows, and among later ones. Empty without `left_right`.
  std::vector<double> left_distance;
  std::vector<std::int64_t> left_index;
  std::vector<double> right_distance;
  std::vector<std::int64_t> right_index;

  std::int64_t window = 0;
  std::int64_t k = 1;
  bool normalize = true;
  /// The exclusion that was applied; empty for an AB-join without one.
  std::optional<std::int64_t> exclusion;
  /// Whether `index` points into the same series.
  bool self_join = true;
  /// The share of all pairs that was searched. It is under 1 only if the time budget ran out; each
  /// distance is then that of the neighbor named, but a nearer one may exist.
  double completed = 1;
  /// The id of the device, or the list of devices, that did the work.
  std::string device;
};

/// The matrix profile of `a` (Yeh et al., "Matrix Profile I", 2016): for each of its
/// `a.size() - window + 1` windows, the nearest other window.
///
/// - A window that holds NaN or infinity has no neighbor and is nobody's neighbor.
/// - A window is constant when all its values are equal. Normalised, it is at distance 0 from
///   another constant window and sqrt(window) from any other.
/// - The distance is that of the neighbor named, and no window is nearer by more than 1e-6 (for
///   plain distance, by more than 1e-6 of the distance, so exact repeats give 0).
/// - A device gives the same bytes on every run, for any number of threads.
///
/// Time grows with the square of the length, and memory in proportion to it.
/// Throws InvalidArgument if the window is under 3, over 2^24 or leaves no two windows to compare,
/// if every window holds a gap, if the job would not fit in memory, or if the checkpoint is damaged
/// or belongs to another job.
KALTA_API MatrixProfile matrix_profile(SeriesView a, std::int64_t window,
                                       const MatrixProfileOptions& options = {},
                                       const Execution& execution = {});

/// The AB-join: for each window of `a`, the nearest window of `b`.
KALTA_API MatrixProfile matrix_profile(SeriesView a, std::int64_t window, SeriesView b,
                                       const MatrixProfileOptions& options = {},
                                       const Execution& execution = {});

/// The self-join of each series. Short ones run side by side, each on one CPU thread. It takes no
/// time budget or checkpoint.
KALTA_API std::vector<MatrixProfile> matrix_profiles(std::span<const SeriesView> series,
                                                     std::int64_t window,
                                                     const MatrixProfileOptions& options = {},
                                                     const Execution& execution = {});

}  // namespace kalta
