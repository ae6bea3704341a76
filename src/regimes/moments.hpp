#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regimes/regimes.hpp"

namespace kalta::regimes {

/// What the searches for level and spread share.
struct MomentOptions {
  /// The fewest samples in a regime.
  std::int64_t shortest = 0;
  /// The fewest samples that are averaged into one point.
  std::int64_t block = 1;
  /// The typical size of a cycle that was removed. What is slight beside it is no change.
  double cycle_size = 0;
};

/// The steps and bends of values that have no cycle.
std::vector<Boundary> find_level_changes(std::span<const double> values,
                                         const MomentOptions& options, const Execution& execution);

/// The steps in the size of the moves from one value to the next.
std::vector<Boundary> find_noise_changes(std::span<const double> values,
                                         const MomentOptions& options, const Execution& execution);

/// The steps in the height of a cycle.
std::vector<Boundary> find_amplitude_changes(std::span<const double> values, std::int64_t period,
                                             const MomentOptions& options,
                                             const Execution& execution);

}  // namespace kalta::regimes
