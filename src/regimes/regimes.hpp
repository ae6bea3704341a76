#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/execution.hpp"

namespace kalta::regimes {

enum class Change { shape, level, spread, trend };

/// The first sample of a new regime.
struct Boundary {
  std::int64_t sample;
  /// How far apart the two regimes are, from 0 to 1. It is a size, not a probability.
  double strength;
  Change change;
};

/// The abrupt and lasting changes, in the order of their samples.
///
/// `values` are evenly spaced, NaN in gaps (any number, anywhere), at most about 1 in magnitude but
/// possibly a tiny signal on an offset; any length from 0; may be constant. `period` is
/// choose_window's, if any. `seconds` is the nominal time allowed on one core, or empty for full
/// resolution, whose time grows with the square of the length. It reports no progress.
std::vector<Boundary> find_boundaries(std::span<const double> values,
                                      std::optional<std::int64_t> period,
                                      std::optional<double> seconds, const Execution& execution);

/// The nominal seconds of one core that find_boundaries takes, within a factor of 2.
double nominal_seconds(std::int64_t samples, std::optional<double> seconds);

}  // namespace kalta::regimes
