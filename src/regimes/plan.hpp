#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace kalta::regimes {

/// A length at which shapes are compared.
struct Scale {
  /// The samples that are averaged into one point.
  double step = 1;
  /// The points in a window.
  std::int64_t points = 0;

  [[nodiscard]] double samples() const { return step * points; }
};

/// How much work a series gets, from its length and the time allowed alone.
struct Plan {
  Plan(std::int64_t samples, std::optional<double> seconds);

  /// Finest first. Empty if the series is too short to compare shapes.
  std::vector<Scale> scales;
  /// The most points in one join. A longer series is represented by excerpts.
  std::int64_t join_points = 0;
  /// The samples that are averaged into one point in the search for steps.
  std::int64_t block = 1;
  double nominal_seconds = 0;
};

/// Anything briefer is an anomaly, not a regime.
std::int64_t shortest_regime(std::int64_t samples);

/// The fewest windows, end to end, in a stretch whose shapes can be compared.
constexpr double fewest_windows = 10;

}  // namespace kalta::regimes
