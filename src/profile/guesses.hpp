#pragma once

#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "profile/tiles.hpp"
#include "profile/windows.hpp"

namespace kalta::profile {

/// A diagonal that is likely to hold near neighbours of some rows.
struct Guess {
  Range rows;
  std::int64_t diagonal;
};

/// Guesses for rows that are apart, from the profile of the series at a coarser step. Long windows
/// need them: their neighbours come in broad valleys, all of which would beat a poor seed. There
/// are none for short windows.
std::vector<Guess> guess_diagonals(const Direction& direction, const Execution& execution);

}  // namespace kalta::profile
