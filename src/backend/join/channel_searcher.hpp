#pragma once

// What a join of several channels asks of a back end. See kernels/join/channels.h.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/join/geometry.hpp"
#include "kernels/join/channels.h"

namespace kalta::join {

/// One side of a tile, with LEAD_WINDOWS before it.
struct ChannelSide {
  std::vector<Side> channels;
  /// One for each window, for each level in turn. A search lowers them.
  std::span<std::uint64_t> ranks;

  [[nodiscard]] std::int64_t size() const { return channels.front().size; }
};

struct ChannelTile {
  /// The rows, then the columns.
  std::array<ChannelSide, 2> sides;
  /// These two are in the sides' own positions.
  Zone excluded;
  std::int64_t least_diagonal = 0;

  /// Even strips, which start at the first row, against blocks of this width.
  [[nodiscard]] kernels::Layout layout(std::int64_t tallest, std::int32_t width) const;
  [[nodiscard]] std::int64_t strips(const kernels::Layout& layout) const {
    return divide_up(sides[0].size() - kernels::LEAD_WINDOWS, layout.height);
  }
};

/// Sorts the channels that are not included into rising order: Batcher's odd-even merge sort.
std::vector<kernels::Exchange> sorting_network(const kernels::ChannelRule& rule);

/// Searches one tile at a time, for one thread.
class ChannelSearcher {
 public:
  virtual ~ChannelSearcher() = default;
  virtual void search(const ChannelTile& tile) = 0;
};

}  // namespace kalta::join
