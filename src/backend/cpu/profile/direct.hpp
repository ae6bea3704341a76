#pragma once

// The kernels that take one pair or one diagonal at a time, compiled for each instruction set.

#include <cstdint>

#include "kernels/profile/side.h"
#include "profile/searcher.hpp"

namespace kalta::cpu {

/// kernels::measure.
double measure_pair(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                    const kernels::Side& b, std::int64_t j);

/// For each row i from `begin` to `end`, makes i + diagonal its `neighbour` if that is nearer than
/// `distance`, which becomes a tight upper bound. Rows within `close_enough` are left alone.
void seed_diagonal(const kernels::Metric& metric, const kernels::Side& a, const kernels::Side& b,
                   std::int64_t diagonal, std::int64_t begin, std::int64_t end, double close_enough,
                   double* distance, std::int64_t* neighbour);

/// A sweep of GRADE_RESTART, whose blocks are single diagonals.
void walk_sweep(const kernels::Metric& metric, const profile::Sweep& sweep,
                const profile::TileSide& rows, const profile::TileSide& columns,
                profile::Effort& effort, detail::Monitor& monitor);

}  // namespace kalta::cpu
