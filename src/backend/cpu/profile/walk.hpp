#pragma once

#include "backend/cpu/profile/sweep.hpp"

namespace kalta::cpu {

inline constexpr profile::Shape walk_shape{.strips = 1, .width = widest_block};

/// A sweep of GRADE_RESTART.
void walk_sweep(const kernels::Metric& metric, const profile::Sweep& sweep,
                const profile::TileSide& rows, const profile::TileSide& columns,
                profile::Effort& effort, detail::Monitor& monitor);

}  // namespace kalta::cpu
