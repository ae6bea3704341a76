#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detect/clock_shifts.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

/// What each sample of a series should have been: its drift plus its season.
struct Expectation {
  std::vector<float> drift;
  /// Empty if it has no cycle that keeps time.
  std::vector<float> season;
  /// How far a step, or a drift beyond the baseline's, has taken it. Empty if neither has.
  std::vector<float> displacement;
  /// How much displacement is within the ordinary.
  double tolerance = 0;
  /// How much of the range of the drift may be mere noise.
  double noise = 0;
  /// The period of the season in samples, or 0.
  double period = 0;
  std::vector<ClockShift> clock_shifts;

  [[nodiscard]] double at(std::int64_t sample) const {
    return drift[sample] + (season.empty() ? 0.0 : season[sample]);
  }
};

struct Expectations {
  Expectation series;
  std::optional<Expectation> baseline;
};

/// Learns from the baseline, or without one from the series itself. Besides a day and a week, each
/// of the series' periods is tried as the season, and seven times each.
Expectations expect(const Series& series, const Series* baseline);

}  // namespace kalta::detect
