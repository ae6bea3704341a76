#pragma once

#include "backend/join/searcher.hpp"

namespace kalta::cpu {

/// No block is wider, on any instruction set.
inline constexpr std::int32_t widest_block = 64;

/// The block of a float32 or float64 sweep on this processor.
join::Shape sweep_shape(std::int32_t grade);

/// join::Searcher::sweep, for those two grades.
bool filter_sweep(const join::Settings& settings, const join::Sweep& sweep,
                  const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort);

/// The same in float64, for a tally.
void tally_sweep(const join::Settings& settings, const join::Sweep& sweep,
                 const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort);

}  // namespace kalta::cpu
