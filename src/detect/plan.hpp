#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "detect/curve.hpp"

namespace kalta::detect {

/// How closely one series is examined. It follows from sizes and options alone, so the answer is
/// the same on any machine.
struct Plan {
  /// The windows, the shortest first. Single samples are always examined too.
  std::vector<Scale> scales;
  /// The shortest window that is matched with others.
  std::int64_t shortest_match = 0;
  /// The most windows among which a match is sought.
  std::int64_t piece = 0;
  /// What it costs one nominal core: the joins, and all the rest.
  double join_seconds = 0;
  double other_seconds = 0;
  /// How many times as fast the joins will really run, beside the rest. It only weighs the
  /// progress.
  double join_speedup = 1;

  /// Whether time keeps the windows of some length from meeting all others.
  bool is_in_pieces = false;
  /// Whether time keeps the shortest windows from being matched at all.
  bool skips_short_matches = false;
};

/// A window is matched by the means of this many parts of it, at most.
inline constexpr std::int64_t points_in_match = 32;

/// `baseline` is 0 without one. `seconds` is what the joins may cost, or empty for no limit.
Plan make_plan(std::int64_t samples, std::int64_t baseline, std::optional<double> seconds);

/// What a join costs for each window that meets so many others.
double seconds_a_window(double others);

}  // namespace kalta::detect
