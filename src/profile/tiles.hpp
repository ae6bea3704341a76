#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profile/windows.hpp"

namespace kalta::profile {

/// Slots from `begin` up to `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// A part of a join that needs nothing but its own rows and columns. Each begins at a multiple of
/// NOISE_BLOCK.
struct Tile {
  Range rows;
  Range columns;
  /// Whether it joins a stretch with itself, so that half its pairs suffice.
  bool is_triangle = false;

  [[nodiscard]] double cells() const {
    return static_cast<double>(rows.size()) * static_cast<double>(columns.size()) /
           (is_triangle ? 2 : 1);
  }
  bool operator==(const Tile&) const = default;
};

/// Steps of this size, taken around a circle of `count` places, visit them all, and spread any
/// number of first visits evenly.
std::int64_t spreading_stride(std::int64_t count);

Tile whole_tile(const Join& join);

double cells_of(std::span<const Tile> tiles);

/// Cuts a join into rounds of about `round_cells`, as far as tiles stay efficient. In each round
/// every window meets one more stretch of the others, far from those it has met.
std::vector<Tile> tiles_in_rounds(const Tile& whole, double round_cells);

/// The work left in a join. Tiles are cut only as they are taken, to the size that each taker
/// wants, so the list stays short for a join of any length.
class TileQueue {
 public:
  /// Each is handed out whole or in parts before the next.
  explicit TileQueue(std::span<const Tile> tiles)
      : waiting_(tiles.rbegin(), tiles.rend()), cells_(cells_of(tiles)) {}

  /// A tile whose sides are at most `longest_side`, and of about `cells` or fewer.
  std::optional<Tile> take(double cells, std::int64_t longest_side);
  void put_back(const Tile& tile);

  [[nodiscard]] bool empty() const { return parts_.empty() && waiting_.empty(); }
  [[nodiscard]] double cells() const { return cells_; }
  [[nodiscard]] std::vector<Tile> tiles() const;

 private:
  /// Keeps one part of `tile` in it, and queues the rest.
  void split(Tile& tile);

  std::vector<Tile> parts_;
  /// The next is the last.
  std::vector<Tile> waiting_;
  double cells_;
};

}  // namespace kalta::profile
