#pragma once

#include <cstdint>
#include <vector>

#include "join/tiles.hpp"
#include "join/windows.hpp"
#include "kalta/execution.hpp"

namespace kalta::join {

/// A diagonal that is likely to hold near neighbors of some rows.
struct Guess {
  Range rows;
  std::int64_t diagonal;
};

/// Guesses for rows that are apart, from the profile of the series at a coarser step. Long windows
/// need them: their neighbors come in broad valleys, all of which would beat a poor seed. There
/// are none for short windows.
std::vector<Guess> guess_diagonals(const Direction& direction, const Execution& execution);

}  // namespace kalta::join
