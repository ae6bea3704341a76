#pragma once

#include "join/nearest.hpp"
#include "join/reduction.hpp"

namespace kalta::join {

/// Finishes a join's rows in order by an index, if a sample shows that to be quicker than sweeping
/// the tiles. What is left at any moment is ordinary tiles, so any device can resume it.
void search_by_index(const Join& join, Nearest& nearest, const Shortcut& shortcut);

/// The same for both directions of a mutual join. No tile is done until both are.
void search_by_index(const Join& join, std::span<Nearest, 2> nearest, const Shortcut& shortcut);

}  // namespace kalta::join
