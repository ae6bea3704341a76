#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct DiscordOptions {
  /// The most discords to return.
  std::int64_t top = 3;
  /// Empty, or for each window a weight from 0 to 1. Windows are ranked by their distance times it,
  /// and one of weight 0 is never a discord. Any window may still be a neighbor.
  std::vector<double> weights;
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

struct FindDiscordOptions {
  /// The most discords to return, of each length.
  std::int64_t top = 3;
  /// These are as in MatrixProfileOptions.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
  bool skip_constant = false;
};

/// What `discords` finds in the matrix profile of `a`, to the bit, mostly in a small part of its
/// time. A device other than the CPU that is asked for by name computes that profile. It throws as
/// matrix_profile does.
KALTA_API std::vector<Discord> find_discords(SeriesView a, std::int64_t window,
                                             const FindDiscordOptions& options = {},
                                             const Execution& execution = {});

/// The windows of `a` that are furthest from all those of `b`.
KALTA_API std::vector<Discord> find_discords(SeriesView a, std::int64_t window, SeriesView b,
                                             const FindDiscordOptions& options = {},
                                             const Execution& execution = {});

/// Those of each of `windows`, in their order.
KALTA_API std::vector<std::vector<Discord>> find_discords(SeriesView a,
                                                          std::span<const std::int64_t> windows,
                                                          const FindDiscordOptions& options = {},
                                                          const Execution& execution = {});
KALTA_API std::vector<std::vector<Discord>> find_discords(SeriesView a,
                                                          std::span<const std::int64_t> windows,
                                                          SeriesView b,
                                                          const FindDiscordOptions& options = {},
                                                          const Execution& execution = {});

}  // namespace kalta
