#pragma once

// kalta::matrix_profile with the controls and counts that tests and benchmarks need.

#include "join/pruned_search.hpp"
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

/// A search for less than the profile. It returns whether it found its answer within the budget.
using Pruner = std::function<bool(PrunedSearch& search, runtime::Monitor& monitor)>;

/// For a job with one neighbor a window. Gives `pruner` the seeds, and `share` of the cost of a
/// sweep for a budget. If that fails, or a device other than the CPU is named, returns the profile.
std::optional<MatrixProfile> prune_or_find_nearest(const Request& request,
                                                   const Execution& execution, const Tuning& tuning,
                                                   double share, const Pruner& pruner);

}  // namespace kalta::join
