#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "regimes/arcs.hpp"

namespace kalta::regimes {

/// The position in `allowed` that divides the arcs within `interval` best, if there are any.
std::optional<std::int64_t> thinnest_cut(std::span<const Arcs> band, Interval interval,
                                         Interval allowed);

/// The arcs that cross a cut, against those that would if each kept its length but lay anywhere in
/// the interval. A shape that drifts has short arcs everywhere, and so misses none at any one cut.
struct Crossings {
  double observed = 0;
  double expected = 0;
  double variance = 0;
  /// The mean mismatch of all the arcs.
  double mismatch = 0;

  /// The share of the expected arcs that is missing.
  [[nodiscard]] double separation() const;
  /// The same in standard errors.
  [[nodiscard]] double z_score() const;
};

/// Arcs come in bundles, so they are counted between `bins` equal stretches, one of which starts at
/// the cut, and the variance is that of shuffling these counts among pairs equally far apart.
Crossings count_crossings(std::span<const Arcs> band, Interval interval, std::int64_t cut,
                          std::int64_t bins);

}  // namespace kalta::regimes
