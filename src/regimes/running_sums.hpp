#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regimes/search.hpp"

namespace kalta::regimes {

/// A series with its gaps closed up, kept as running sums so that any mean takes constant time.
class RunningSums {
 public:
  /// `period` is 0 if there is none.
  RunningSums(std::span<const double> values, std::int64_t period);

  [[nodiscard]] std::int64_t size() const { return std::ssize(sums_) - 1; }
  /// The mean of what lies between two places, where value i covers i to i + 1.
  [[nodiscard]] double mean(double from, double to) const;
  /// The slow part of the series at `place`: its level over two windows or many periods.
  [[nodiscard]] double baseline(double place, double window) const;
  /// Whether the height of the cycles or their noise moves slowly within `interval`, as with a
  /// season.
  [[nodiscard]] bool wanders(Interval interval) const;

 private:
  std::int64_t period_;
  std::vector<double> sums_;
  /// With a period, the running median of the means of blocks of whole periods. A running mean
  /// would tilt many cycles around a step or a spike.
  std::int64_t block_ = 0;
  std::vector<double> levels_;
};

}  // namespace kalta::regimes
