#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/streaming.hpp"

namespace kalta {

struct SegmentOptions {
  /// The most regimes to find, so one more than the boundaries.
  std::int64_t regimes = 2;
  /// Boundaries are at least this many points from each other and from the ends. The default is 5
  /// windows.
  std::optional<std::int64_t> margin;
  /// A boundary must lie below this on the curve.
  double threshold = 1;
};

struct Segmentation {
  /// For each window, the arcs from windows to their neighbors that pass over it, as a share of
  /// those that chance would give, and at most 1. It is 1 within the margin of each end.
  std::vector<double> curve;
  /// Where the behaviour changes: the lowest points of the curve, the lowest first.
  std::vector<std::int64_t> boundaries;
  /// The position of the curve's first window, which is 0 but for a stream.
  std::int64_t start = 0;
};

/// Divides a series into regimes, from its self-join (Gharghabi et al., "Matrix Profile VIII",
/// 2017: FLUSS). Windows find their neighbors within their own regime, so few arcs cross a
/// boundary. Windows without a neighbor are left out, so a gap is no boundary. Ties go to the
/// earlier window.
///
/// It takes O(n log n) time. Throws InvalidArgument if the profile is not a self-join, `regimes` is
/// under 1 or the margin is negative.
KALTA_API Segmentation segment(const MatrixProfile& profile, const SegmentOptions& options = {});

/// The same for the history of a stream, from the arcs to later windows alone (FLOSS). Boundaries
/// are positions in the stream.
KALTA_API Segmentation segment(StreamingProfile& stream, const SegmentOptions& options = {},
                               const Execution& execution = {});

}  // namespace kalta
