#pragma once

#include <cstdint>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta {

struct DiscordOptions {
  /// The most discords to return.
  std::int64_t top = 3;
};

/// A window that is far from even its nearest neighbor.
struct Discord {
  std::int64_t start = 0;
  double distance = 0;
  /// Where that neighbor starts.
  std::int64_t neighbor = 0;
};

/// The discords of any profile (Keogh et al., "HOT SAX", 2005), the most distant first. Each is the
/// most distant window that overlaps none before it; ties go to the earlier window. A window with
/// no neighbor, such as one that holds a gap, is never a discord. In a profile of k neighbors the
/// k-th counts, so that an anomaly which occurs up to k times is still found.
///
/// It takes O(n log n) time. Throws InvalidArgument if `top` is negative or the profile is
/// malformed.
KALTA_API std::vector<Discord> discords(const MatrixProfile& profile,
                                        const DiscordOptions& options = {});

}  // namespace kalta
