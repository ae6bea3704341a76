#include "join/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/join/side.h"

namespace kalta::join {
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

/// Stretches of `side` slots, or more if there would be over 1024 of them.
std::vector<Range> cut(Range range, double side) {
  const auto size = static_cast<double>(range.size());
  const double wanted = std::max({std::min(side, size), size / 1024, double{shortest_cut}});
  const auto step =
      std::llround(std::ceil(wanted / double{kernels::NOISE_BLOCK})) * kernels::NOISE_BLOCK;
  std::vector<Range> stretches;
  for (std::int64_t begin = range.begin; begin < range.end; begin += step) {
    stretches.push_back({begin, std::min<std::int64_t>(begin + step, range.end)});
  }
  return stretches;
}

}  // namespace

Tile whole_tile(const Join& join) {
  return {{kernels::LEAD_WINDOWS, join.a().size()},
          {kernels::LEAD_WINDOWS, join.b().size()},
          join.is_self()};
}

double cells_of(std::span<const Tile> tiles) {
  double total = 0;
  for (const Tile& tile : tiles) total += tile.cells();
  return total;
}

std::vector<Tile> tiles_in_rounds(const Tile& whole, double round_cells) {
  const double side = round_cells / static_cast<double>(whole.rows.size());
  const std::vector<Range> rows = cut(whole.rows, side);
  const std::vector<Range> columns = cut(whole.columns, side);
  const std::int64_t count = std::ssize(columns);
  // In a triangle, shifts of s and count - s give the same tiles.
  const std::int64_t rounds = whole.is_triangle ? count / 2 + 1 : count;
  const std::int64_t stride = spreading_stride(rounds);
  std::vector<Tile> tiles;
  for (std::int64_t round = 0; round < rounds; ++round) {
    const std::int64_t shift = round * stride % rounds;
    for (std::int64_t r = 0; r < std::ssize(rows); ++r) {
      const std::int64_t c = (r + shift) % count;
      if (!whole.is_triangle) {
        tiles.push_back({rows[r], columns[c], false});
      } else if (2 * shift != count || r < c) {
        tiles.push_back({rows[std::min(r, c)], rows[std::max(r, c)], r == c});
      }
    }
  }
  return tiles;
}

std::optional<Tile> TileQueue::take(double cells, std::int64_t longest_side) {
  if (empty()) return std::nullopt;
  if (parts_.empty()) {
    parts_.push_back(waiting_.back());
    waiting_.pop_back();
  }
  // Triangles go first, as they give every window a good neighbor to beat. Then the smallest that
  // is large enough: slow takers use up the scraps, and leave fast ones the rest.
  const double enough = std::min(cells, static_cast<double>(longest_side * longest_side)) / 4;
  const auto chosen = std::ranges::min_element(parts_, {}, [&](const Tile& tile) {
    return tile.cells() >= enough ? std::pair(tile.is_triangle ? 0 : 1, tile.cells())
                                  : std::pair(2, -tile.cells());
  });
  Tile tile = *chosen;
  parts_.erase(chosen);
  while (longer_side(tile) > longest_side ||
         (tile.cells() > cells && longer_side(tile) > shortest_cut)) {
    split(tile);
  }
  cells_ -= tile.cells();
  return tile;
}

void TileQueue::split(Tile& tile) {
  if (tile.is_triangle) {
    const Range second = halve(tile.rows);
    tile.columns = tile.rows;
    parts_.push_back({second, second, true});
    parts_.push_back({tile.rows, second, false});
  } else if (tile.rows.size() >= tile.columns.size()) {
    parts_.push_back({halve(tile.rows), tile.columns, false});
  } else {
    parts_.push_back({tile.rows, halve(tile.columns), false});
  }
}

void TileQueue::put_back(const Tile& tile) {
  parts_.push_back(tile);
  cells_ += tile.cells();
}

std::vector<Tile> TileQueue::tiles() const {
  std::vector<Tile> tiles = parts_;
  tiles.insert(tiles.end(), waiting_.rbegin(), waiting_.rend());
  return tiles;
}

}  // namespace kalta::join
