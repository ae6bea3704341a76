#pragma once

// The sizes of a screen. See kernels/join/screen.h.

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/join/side.h"

namespace kalta::join {

/// A kernel is built for each.
inline constexpr std::array screen_feature_counts{64, 128, 192, 256, 384, 512};

/// A block is so many row cores against a band of column cores. The band fits in registers, and two
/// blocks of rows in team memory.
constexpr std::int32_t screen_block_rows(std::int32_t features) {
  return features > 256 ? 64 : 128;
}
constexpr std::int32_t screen_band_columns(std::int32_t features) {
  return features > 256 ? 128 : 256;
}

struct ScreenPlan {
  std::int32_t row_stride = 1;
  std::int32_t column_stride = 1;
  std::int32_t features = 0;

  [[nodiscard]] std::int32_t span() const { return row_stride * column_stride; }
  /// How many cores cover a side of so many windows, the lead included, in whole blocks or bands.
  [[nodiscard]] std::int32_t row_cores(std::int64_t windows) const;
  [[nodiscard]] std::int32_t column_cores(std::int64_t windows) const;
};

/// The first rules out most. The others have a longer span or fewer features, and cost less where
/// neighbors are close. There are none for a window that is too short or too long.
std::vector<ScreenPlan> plan_screens(const kernels::Metric& metric);

}  // namespace kalta::join
