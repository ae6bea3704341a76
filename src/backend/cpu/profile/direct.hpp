#pragma once

// The kernels that take one pair or one diagonal at a time, compiled for each instruction set.

#include <algorithm>
#include <cstdint>

#include "kernels/profile/walk.h"
#include "profile/searcher.hpp"

namespace kalta::cpu {

/// kernels::measure.
double measure_pair(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                    const kernels::Side& b, std::int64_t j);

/// Moves a walk on to this pair, and returns an upper bound on its distance that is as tight as a
/// seed needs.
double bound_pair(kernels::Walk& walk, const kernels::Metric& metric, const kernels::Side& a,
                  std::int64_t i, const kernels::Side& b, std::int64_t j, double close_enough);

/// The `k` seeds of each row, nearest first.
struct SeedLists {
  std::int64_t k;
  /// A row whose seeds are all this near is left alone.
  double close_enough;
  /// Tight upper bounds.
  double* distance;
  std::int64_t* neighbour;

  [[nodiscard]] double worst(std::int64_t i) const { return distance[i * k + k - 1]; }
  [[nodiscard]] bool is_open(std::int64_t i) const { return worst(i) > close_enough; }

  void offer(std::int64_t i, std::int64_t j, double bound) const {
    std::int64_t* first = neighbour + i * k;
    if (bound >= worst(i) || (k > 1 && std::find(first, first + k, j) != first + k)) return;
    std::int64_t at = i * k + k - 1;
    for (; at > i * k && distance[at - 1] > bound; --at) {
      distance[at] = distance[at - 1];
      neighbour[at] = neighbour[at - 1];
    }
    distance[at] = bound;
    neighbour[at] = j;
  }
};

/// Offers each row i from `begin` to `end` the neighbour i + diagonal.
void seed_diagonal(const kernels::Metric& metric, const kernels::Side& a, const kernels::Side& b,
                   std::int64_t diagonal, std::int64_t begin, std::int64_t end,
                   const SeedLists& seeds);

}  // namespace kalta::cpu
