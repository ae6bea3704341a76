#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/series.hpp"

namespace kalta::detail {

/// A float64 copy whose differences are those of the series, divided by 2^exponent. Its squares do
/// not overflow, large integers keep their last digits, and every gap is NaN.
struct ScaledValues {
  explicit ScaledValues(const SeriesView& series);

  std::vector<double> values;
  int exponent = 0;
};

/// The finite value of rank `share` * (count - 1), rounded down, or NaN if there is none.
double quantile(std::span<const double> values, double share);

std::int64_t count_finite(std::span<const double> values);

/// The value of this rank, or the greatest finite one, or infinity. It reorders the values.
double select_finite(std::span<double> values, std::int64_t rank);

/// Consecutive positions.
struct Run {
  std::int64_t start = 0;
  std::int64_t length = 0;

  [[nodiscard]] std::int64_t end() const { return start + length; }
};

/// The runs of at least `shortest` equal values.
std::vector<Run> constant_runs(std::span<const double> values, std::int64_t shortest);

/// The runs of NaN.
std::vector<Run> gaps(std::span<const double> values);

}  // namespace kalta::detail
