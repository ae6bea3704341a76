#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profile/windows.hpp"

namespace kalta::profile {

/// Slots from `begin`, a multiple of NOISE_BLOCK, up to `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

/// A part of a join that needs nothing but its own rows and columns.
struct Tile {
  Range rows;
  Range columns;
  /// Whether it joins a stretch with itself, so that half its pairs suffice.
  bool is_triangle = false;

  [[nodiscard]] double cells() const {
    return static_cast<double>(rows.size()) * static_cast<double>(columns.size()) /
           (is_triangle ? 2 : 1);
  }
};

Tile whole_tile(const Join& join);

/// The work left in a join. Tiles are cut only as they are taken, to the size that each taker
/// wants, so the list stays short for a join of any length.
class TileQueue {
 public:
  explicit TileQueue(const Tile& whole) { put(whole); }

  /// A tile whose sides are at most `longest_side`, and of about `cells` or fewer.
  std::optional<Tile> take(double cells, std::int64_t longest_side);
  void put(const Tile& tile) { tiles_.push_back(tile); }

  [[nodiscard]] bool empty() const { return tiles_.empty(); }
  [[nodiscard]] double cells() const;

 private:
  /// Keeps one part of `tile` in it, and queues the rest.
  void split(Tile& tile);

  std::vector<Tile> tiles_;
};

}  // namespace kalta::profile
