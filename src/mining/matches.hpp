#pragma once

// Choosing the nearest windows that keep their distance from one another.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "kalta/search.hpp"

namespace kalta::mining {

struct Wanted {
  std::int64_t top = 0;
  std::int64_t exclusion = 0;
  /// The farthest that a match may be.
  double radius = 0;

  /// Windows are grouped in blocks so long that a match excludes windows of two at most.
  [[nodiscard]] std::int64_t block_size() const {
    return std::max<std::int64_t>(2 * exclusion, 64);
  }
  /// No match is farther than this, given a distance that some window of each block attains.
  [[nodiscard]] double farthest(std::vector<double> block_distances) const;
};

/// The position of the least value of each block.
std::vector<std::int64_t> block_minima(std::span<const double> values, std::int64_t block_size);

std::vector<Match> best_matches(std::span<const double> distances, const Wanted& wanted);

}  // namespace kalta::mining
