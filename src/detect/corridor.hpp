#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "detect/expectation.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

/// The levels that a baseline vouches for. A series may drift as far as the baseline did, and
/// farther the more time has passed: a steady baseline fixes the level, and a trend may go on.
class Corridor {
 public:
  /// `deviation` is that of what `good` leaves of the baseline, which must outlive this.
  Corridor(const Series& baseline, const Expectation& good, double deviation, std::int64_t block);

  /// The unit of how far beyond the baseline's levels the drift may go.
  [[nodiscard]] double reach() const { return reach_; }

  /// Turns the drift that lies outside into displacement.
  void confine(const Series& series, Expectation& expectation) const;

 private:
  [[nodiscard]] std::pair<double, double> bounds(const Series& series, std::int64_t sample) const;

  const Series& baseline_;
  std::int64_t block_;
  double low_;
  double high_;
  double last_;
  double reach_;
  std::int64_t stride_;
  /// The farthest that the baseline's drift moved within each number of strides.
  std::vector<double> moves_;
};

}  // namespace kalta::detect
