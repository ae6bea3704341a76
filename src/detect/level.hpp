#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kalta::detect {

/// The slow course of a series, split into what drifts and what jumps.
struct Level {
  /// For each sample: where the series lies if its abrupt steps are undone.
  std::vector<float> drift;
  /// For each sample: how far those steps have moved it. Empty if there are none.
  std::vector<float> displacement;
  /// How much the medians of nearby blocks usually differ.
  double usual_change = 0;
  /// How far the drift usually strays from its trend within nine blocks.
  double usual_wander = 0;
};

enum class Steps {
  faults,        ///< A few abrupt steps displace the series, and the drift does not follow them.
  plain_faults,  ///< The same, but slight steps are drift, for a baseline to judge.
  normal,        ///< The drift follows them.
};

/// Follows the middles of blocks of `block` samples, nine at a time. `home` is the level that is
/// known to be normal, if one is.
Level follow_level(std::span<const double> values, std::int64_t block, Steps steps,
                   std::optional<double> home = {});

/// A line through one value for each block of `block` samples, at each of `size` samples.
std::vector<float> through_blocks(std::vector<double> heights, std::int64_t block,
                                  std::int64_t size);

}  // namespace kalta::detect
