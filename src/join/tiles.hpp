#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "join/windows.hpp"

namespace kalta::join {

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

  /// The slots at which its two sides start, each with its lead.
  [[nodiscard]] std::array<std::int64_t, 2> first_slots() const {
    return {rows.begin - kernels::LEAD_WINDOWS, columns.begin - kernels::LEAD_WINDOWS};
  }
  /// A zone in the sides' own positions.
  [[nodiscard]] Zone local(Zone zone) const {
    return {zone.from - (columns.begin - rows.begin), zone.to - (columns.begin - rows.begin)};
  }
  /// The same, with the pairs of a triangle that mirror others left out too.
  [[nodiscard]] Zone local_once(Zone zone) const {
    return is_triangle ? Zone{-Zone::endless, zone.to} : local(zone);
  }

  bool operator==(const Tile&) const = default;
};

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

}  // namespace kalta::join
