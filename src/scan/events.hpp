#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mining/values.hpp"

namespace kalta::scanning {

/// A hill in the scores.
struct Event {
  /// The window with the highest score.
  std::int64_t peak = 0;
  /// The windows around it that score over halfway from the usual to the peak.
  std::int64_t first = 0;
  std::int64_t last = 0;

  /// The samples at the centres of those windows, widened to a window if they are fewer.
  [[nodiscard]] mining::Run extent(std::int64_t window) const;
};

/// Up to `most` events that score over `least`, the highest first. Their extents do not overlap: a
/// lower hill that reaches into a higher one is a part of it.
std::vector<Event> find_events(std::span<const double> scores, std::int64_t window, double least,
                               std::int64_t most);

}  // namespace kalta::scanning
