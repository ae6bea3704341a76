#pragma once

#include "profile/searcher.hpp"

namespace kalta::cpu {

/// No block is wider, on any instruction set.
inline constexpr std::int32_t widest_block = 64;

/// The block of a float32 or float64 sweep on this processor.
profile::Shape sweep_shape(std::int32_t grade);

/// profile::Searcher::sweep, for those two grades.
bool filter_sweep(const profile::Settings& settings, const profile::Sweep& sweep,
                  const profile::TileSide& rows, const profile::TileSide& columns,
                  profile::Effort& effort, detail::Monitor& monitor);

}  // namespace kalta::cpu
