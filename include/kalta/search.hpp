#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct DistanceProfileOptions {
  /// Compare shapes, as in MatrixProfileOptions.
  bool normalize = true;
};

/// The distance from `query` to each window of `series` that is as long (Mueen et al., "MASS").
///
/// Each is within 1e-6 of the truth (plain: within 1e-6 of itself, so exact repeats give 0). It is
/// infinite if the window or the query holds NaN or infinity. Constant windows are treated as in
/// matrix_profile.
///
/// It takes O(n log m) time on the CPU, and O(n m) on a GPU. Distances are rounded to a fine grid,
/// so that every device gives the same bits. Throws InvalidArgument if the query is empty or longer
/// than the series, and DeviceUnavailable for a list of devices.
KALTA_API std::vector<double> distance_profile(SeriesView query, SeriesView series,
                                               const DistanceProfileOptions& options = {},
                                               const Execution& execution = {});

struct SearchOptions {
  /// The most matches to return.
  std::int64_t top = 10;
  /// Leave out matches that are farther than this.
  std::optional<double> radius;
  /// Any two matches start more than this far apart. The default is ceil(query length / 4).
  std::optional<std::int64_t> exclusion;
  /// Compare shapes, as in MatrixProfileOptions.
  bool normalize = true;
  /// Use dynamic time warping, which may pair values up to this many positions apart (a Sakoe-Chiba
  /// band). The distance is the root of the least sum of squares, so a band of 0 is Euclidean.
  std::int64_t band = 0;
  /// As in MatrixProfileOptions.
  std::filesystem::path checkpoint;
};

/// A window that resembles a query.
struct Match {
  std::int64_t start = 0;
  double distance = 0;
};

/// The windows of `series` that are nearest to `query`, the nearest first. Each is the nearest that
/// the ones before it do not exclude. A window that holds a gap never matches. Of windows that tie
/// within 1e-6, either may come first.
///
/// `query` and `series` are one series each, or the same number of channels. The distance is then
/// the mean of the channels' distances, and `band` must be 0.
///
/// The search with warping is exact too: lower bounds (Rakthanmanon et al., "Searching and Mining
/// Trillions of Time Series Subsequences", 2012) only spare it windows that cannot match. At worst
/// it takes O(n * m * band) time. It throws as distance_profile does, or
/// if the query holds a gap or an option is negative.
KALTA_API std::vector<Match> search(const BatchView& query, const BatchView& series,
                                    const SearchOptions& options = {},
                                    const Execution& execution = {});

}  // namespace kalta
