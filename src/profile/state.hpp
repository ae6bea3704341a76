#pragma once

#include <vector>

#include "profile/nearest.hpp"
#include "profile/tiles.hpp"

namespace kalta::profile {

/// How far a join has come.
struct State {
  /// One for each direction.
  std::vector<Nearest> nearest;
  /// Those still to search, in order.
  std::vector<Tile> tiles;
};

}  // namespace kalta::profile
