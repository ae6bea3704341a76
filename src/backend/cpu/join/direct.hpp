#pragma once

// The kernels that take one pair or one diagonal at a time, compiled for each instruction set.

#include <algorithm>
#include <cstdint>

#include "backend/join/geometry.hpp"
#include "backend/join/neighbor_lists.hpp"
#include "kernels/join/channels.h"

namespace kalta::cpu {

/// kernels::measure.
double measure_pair(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                    const kernels::Side& b, std::int64_t j);

/// The same, with the rules for gaps and constant windows.
inline double pair_distance(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                            const kernels::Side& b, std::int64_t j) {
  if (kernels::is_unwalked(a.grade[i]) || kernels::is_unwalked(b.grade[j]))
    return kernels::unwalked_distance(a.grade[i], b.grade[j]);
  return measure_pair(metric, a, i, b, j);
}

/// Moves a walk on to this pair, and returns an upper bound on its distance that is as tight as a
/// seed needs.
double bound_pair(kernels::Walk& walk, const kernels::Metric& metric, const kernels::Side& a,
                  std::int64_t i, const kernels::Side& b, std::int64_t j, double close_enough);

/// Offers each row i from `begin` to `end` the neighbor i + diagonal, with a tight upper bound on
/// its distance. A row whose seeds are all `close_enough` is left alone.
void seed_diagonal(const kernels::Metric& metric, const kernels::Side& a, const kernels::Side& b,
                   std::int64_t diagonal, std::int64_t begin, std::int64_t end,
                   join::NeighborLists& seeds, double close_enough);

/// The most that a window's result can be, if it has a neighbor at `distance`: a seed stays that is
/// up to `close_enough` further, or for plain distance a share of it.
inline float final_bound(const kernels::Metric& metric, double distance, double close_enough) {
  const double bound = metric.normalize ? (distance + close_enough + 0x1p-39) * (1 + 0x1p-23)
                                        : distance * (1 + 1e-6);
  return bound < 1e38 ? static_cast<float>(bound + 1e-37) : HUGE_VALF;
}

struct BoundedDiagonal {
  kernels::Metric metric;
  kernels::Side rows;
  kernels::Side columns;
  std::int64_t diagonal;
  double close_enough;
  /// A final_bound for each window; the columns' may be null. Threads may share them, as a lost
  /// update leaves a bound that holds.
  float* row_bounds;
  float* column_bounds;
};

/// Lowers the bounds by the pairs of these rows. Returns the rows from the first to the last at
/// which one fell.
join::Range lower_bounds(const BoundedDiagonal& diagonal, join::Range rows);

}  // namespace kalta::cpu
