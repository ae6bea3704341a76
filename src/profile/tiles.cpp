#include "profile/tiles.hpp"

#include <algorithm>
#include <utility>

#include "kernels/profile/side.h"

namespace kalta::profile {
namespace {

/// No side this short is cut for the sake of sharing.
constexpr std::int64_t shortest_cut = 1024;

/// Keeps the first half in `range` and returns the second.
Range halve(Range& range) {
  const std::int64_t blocks = (range.size() + kernels::NOISE_BLOCK - 1) / kernels::NOISE_BLOCK;
  const std::int64_t middle = range.begin + (blocks + 1) / 2 * kernels::NOISE_BLOCK;
  return {middle, std::exchange(range.end, middle)};
}

std::int64_t longer_side(const Tile& tile) {
  return std::max(tile.rows.size(), tile.columns.size());
}

}  // namespace

Tile whole_tile(const Join& join) {
  return {{kernels::LEAD_WINDOWS, join.a().size()},
          {kernels::LEAD_WINDOWS, join.b().size()},
          join.is_self()};
}

std::optional<Tile> TileQueue::take(double cells, std::int64_t longest_side) {
  if (tiles_.empty()) return std::nullopt;
  // The smallest that is large enough: slow takers use up the scraps, and leave fast ones the rest.
  const double enough = std::min(cells, static_cast<double>(longest_side * longest_side)) / 4;
  const auto chosen = std::ranges::min_element(tiles_, {}, [&](const Tile& tile) {
    return tile.cells() >= enough ? std::pair(0, tile.cells()) : std::pair(1, -tile.cells());
  });
  Tile tile = *chosen;
  tiles_.erase(chosen);
  while (longer_side(tile) > longest_side ||
         (tile.cells() > cells && longer_side(tile) > shortest_cut)) {
    split(tile);
  }
  return tile;
}

void TileQueue::split(Tile& tile) {
  if (tile.is_triangle) {
    const Range second = halve(tile.rows);
    tile.columns = tile.rows;
    put({second, second, true});
    put({tile.rows, second, false});
  } else if (tile.rows.size() >= tile.columns.size()) {
    put({halve(tile.rows), tile.columns, false});
  } else {
    put({tile.rows, halve(tile.columns), false});
  }
}

double TileQueue::cells() const {
  double total = 0;
  for (const Tile& tile : tiles_) total += tile.cells();
  return total;
}

}  // namespace kalta::profile
