#pragma once

#include <optional>
#include <vector>

#include "join/checkpoint.hpp"
#include "join/reduction.hpp"

namespace kalta::join {

struct Plan {
  const std::vector<DeviceShare>& shares;
  const Tuning& tuning;
  const Execution& execution;
  /// Of the whole job.
  double cells;
  /// No tile starts after so many seconds.
  std::optional<double> seconds;
  Checkpoint& checkpoint;
};

/// Searches `tiles`, and leaves there those that were not committed, even if it throws. Workers
/// take tiles in proportion to their speed. When a device fails its tiles go back to the others,
/// and the caller is warned; the last one's error is thrown.
Report search_tiles(const Plan& plan, Reduction& reduction, std::vector<Tile>& tiles,
                    runtime::Monitor& monitor);

}  // namespace kalta::join
