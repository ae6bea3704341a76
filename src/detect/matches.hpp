#pragma once

#include "detect/measure.hpp"

namespace kalta::detect {

/// Windows that are nearer than this are the same shape.
inline constexpr double least_distance = 0.05;

/// For each window that starts at a whole point. NaN where it has no match.
struct Matches {
  /// The z-normalised distance from the window to its nearest match in the reference.
  std::vector<float> distance;
  /// That distance against the match's own. Where all windows are loosely matched, as in noise, a
  /// long distance says less.
  std::vector<float> isolation;
};

/// Joins the windows with those of the reference. A baseline must be measured before its series.
Matches match_windows(const Signals& signals, Scale scale, const Context& context);

}  // namespace kalta::detect
