#pragma once

// kalta::matrix_profile with the controls and counts that tests and benchmarks need.

#include <limits>
#include <string>
#include <vector>

#include "kalta/matrix_profile.hpp"
#include "profile/request.hpp"
#include "profile/sweeps.hpp"

namespace kalta::profile {

/// None of these changes the result.
struct Tuning {
  /// Use no cheaper arithmetic than this.
  std::int32_t least_grade = kernels::GRADE_FLOAT32;
  bool tensor_cores = true;
  double most_tile_cells = std::numeric_limits<double>::infinity();
};

struct Report {
  struct Share {
    std::string device;
    double cells = 0;
    bool has_failed = false;
  };

  Efforts efforts{};
  std::vector<Share> devices;
  /// Of the whole call, the part that the search took.
  double search_seconds = 0;
};

struct Outcome {
  MatrixProfile profile;
  Report report;
  /// That of the second series, in a mutual join.
  MatrixProfile second;
};

Outcome compute(const Request& request, const Execution& execution, const Tuning& tuning = {});

}  // namespace kalta::profile
