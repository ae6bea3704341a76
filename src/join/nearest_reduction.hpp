#pragma once

// kalta::matrix_profile with the controls and counts that tests and benchmarks need.

#include "join/reduction.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::join {

struct Outcome {
  MatrixProfile profile;
  Report report;
  /// That of the second series, in a mutual join.
  MatrixProfile second;
};

Outcome find_nearest(const Request& request, const Execution& execution, const Tuning& tuning = {});

}  // namespace kalta::join
