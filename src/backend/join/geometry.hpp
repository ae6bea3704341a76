#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "kernels/join/block.h"

namespace kalta::join {

using kernels::Metric;
using kernels::Side;

/// Slots from `begin` up to `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// The pairs that a join leaves out: those with column - row from `from` to `to`.
struct Zone {
  /// Further than any pair.
  static constexpr std::int64_t endless = std::int64_t{1} << 50;

  std::int64_t from = 1;
  std::int64_t to = -1;

  [[nodiscard]] bool holds(std::int64_t diagonal) const {
    return diagonal >= from && diagonal <= to;
  }
  [[nodiscard]] Zone transposed() const { return {-to, -from}; }
};

inline std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// Steps of this size, taken around a circle of `count` places, visit them all, and spread any
/// number of first visits evenly.
inline std::int64_t spreading_stride(std::int64_t count) {
  auto stride = static_cast<std::int64_t>(static_cast<double>(count) / std::numbers::phi) + 1;
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

/// Cuts so many columns into blocks of `width`, for a layout that has its height.
inline void lay_blocks(kernels::Layout& layout, std::int64_t columns, std::int32_t width) {
  layout.width = width;
  layout.blocks = static_cast<std::int32_t>(divide_up(columns + layout.height, width));
  layout.stride = static_cast<std::int32_t>(spreading_stride(layout.blocks));
}

/// `zone` is in a tile's own positions.
inline void exclude(kernels::Layout& layout, Zone zone) {
  constexpr std::int64_t beyond_any_tile = 1 << 30;
  layout.excluded_from =
      static_cast<std::int32_t>(std::clamp(zone.from, -beyond_any_tile, beyond_any_tile));
  layout.excluded_to =
      static_cast<std::int32_t>(std::clamp(zone.to, -beyond_any_tile, beyond_any_tile));
}

}  // namespace kalta::join
