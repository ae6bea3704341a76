#pragma once

// kalta::matrix_profile with the controls and counts that tests and benchmarks need.

#include <string>
#include <vector>

#include "kalta/matrix_profile.hpp"
#include "profile/request.hpp"
#include "profile/sweeps.hpp"
#include "profile/tuning.hpp"

namespace kalta::profile {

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
