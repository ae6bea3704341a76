#pragma once

#include <cstdint>

#include "mining/values.hpp"

namespace kalta::watching {

/// A hill in the scores.
struct Event {
  /// The window with the highest score.
  std::int64_t peak = 0;
  /// The windows around it that score over halfway from the usual to the peak.
  std::int64_t first = 0;
  std::int64_t last = 0;

  /// The samples at the centres of those windows, widened to a window if they are fewer.
  [[nodiscard]] mining::Run extent(std::int64_t window) const {
    if (last - first < window) return {(first + last) / 2, window};
    return {first + window / 2, last - first + 1};
  }
};

}  // namespace kalta::watching
