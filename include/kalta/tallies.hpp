#pragma once

// Joins that keep something other than each window's nearest neighbor. Gaps, constant windows and
// the exclusion are as in matrix_profile, and so are the errors and the time. A result has the same
// bits on every device and for any number of threads.
//
// The correlation of two windows at a normalised distance d is 1 - d^2 / (2 window). That is
// Pearson's, except that a constant window has 1 with another and 0.5 with any other window.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

/// Says that the series given are stretches of those of a larger join, which can so be cut up, run
/// anywhere, and merged. The exclusion and a summary's cells are then those of the larger join.
struct JoinPart {
  /// For the first series and the second: the position at which the stretch starts.
  std::array<std::int64_t, 2> start{};
  /// The windows of each whole series.
  std::array<std::int64_t, 2> windows{};
};

struct TallyOptions {
  /// These three are as in MatrixProfileOptions.
  std::optional<std::int64_t> exclusion;
  bool skip_constant = false;
  std::filesystem::path checkpoint;
  std::optional<JoinPart> part;
};

struct NeighborCountOptions {
  double radius = 2.5;
  bool normalize = true;
  TallyOptions join;
};

struct NeighborCounts {
  /// For each window, how many others are within the radius or at it. It is 0 for a gap.
  std::vector<std::int64_t> count;
  /// For a part of a join of two stretches, the same for the windows of the second.
  std::vector<std::int64_t> second_count;
  /// The id of the device, or the list of devices, that did the work.
  std::string device;
};

/// How often each window recurs. Neighbors that overlap each other all count. The counts are exact:
/// a pair that is near the radius is measured from its values.
KALTA_API NeighborCounts neighbor_counts(SeriesView a, std::int64_t window,
                                         const NeighborCountOptions& options = {},
                                         const Execution& execution = {});
/// For each window of `a`, among the windows of `b`.
KALTA_API NeighborCounts neighbor_counts(SeriesView a, std::int64_t window, SeriesView b,
                                         const NeighborCountOptions& options = {},
                                         const Execution& execution = {});

struct SumProfileOptions {
  /// From -1 to 1.
  double threshold = 0.8;
  TallyOptions join;
};

struct SumProfile {
  /// For each window, the sum of its correlations that are over the threshold. It is 0 for a gap.
  std::vector<double> sum;
  /// As in NeighborCounts.
  std::vector<double> second_sum;
  std::string device;
};

/// SCAMP's sum profile (Zimmerman et al., "Matrix Profile XIV", 2019). Each correlation is rounded
/// to a multiple of 2^-22, so a sum is within 1.2e-7 of the truth for each of its terms.
KALTA_API SumProfile sum_profile(SeriesView a, std::int64_t window,
                                 const SumProfileOptions& options = {},
                                 const Execution& execution = {});
KALTA_API SumProfile sum_profile(SeriesView a, std::int64_t window, SeriesView b,
                                 const SumProfileOptions& options = {},
                                 const Execution& execution = {});

struct MatrixSummaryOptions {
  /// The rows and the columns, with at most 2^24 cells in all. Window i of n lies in row
  /// floor(i * rows / n), and likewise for the columns.
  std::array<std::int64_t, 2> shape{100, 100};
  TallyOptions join;
};

struct MatrixSummary {
  /// The highest among each cell's pairs, to within 1e-9; NaN for a cell that has none.
  Matrix correlation;
  std::string device;
};

/// SCAMP's matrix summary: a small picture of which parts of a series resemble which.
KALTA_API MatrixSummary matrix_summary(SeriesView a, std::int64_t window,
                                       const MatrixSummaryOptions& options = {},
                                       const Execution& execution = {});
/// The rows are for `a`, and the columns for `b`.
KALTA_API MatrixSummary matrix_summary(SeriesView a, std::int64_t window, SeriesView b,
                                       const MatrixSummaryOptions& options = {},
                                       const Execution& execution = {});

}  // namespace kalta
