#pragma once

#include <vector>

#include "random/settings.hpp"

namespace kalta::random {

/// Throws StatusError unless `lambda` is above 0 and at most max_lambda.
void check_lambda(double lambda);

/// Whether cuRAND takes a Poisson value from a normal, not from a table.
bool poisson_uses_normal(Family family, double lambda);

/// The table that cuRAND would build, as Job describes it.
struct PoissonTable {
  PoissonTable(Family family, double lambda);

  double lambda;
  u32 first = 0;
  u32 size = 0;
  bool is_cumulative;
  std::vector<double> cells;
};

}  // namespace kalta::random
