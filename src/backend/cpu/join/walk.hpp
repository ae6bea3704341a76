#pragma once

#include "backend/cpu/join/diagonals.hpp"
#include "backend/join/searcher.hpp"

namespace kalta::cpu {

inline constexpr join::Shape walk_shape{.strips = 1, .width = Walks::width, .walk_stretch = 8};

/// A sweep of GRADE_RESTART.
void walk_sweep(const join::Settings& settings, const join::Sweep& sweep,
                const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort);

}  // namespace kalta::cpu
