#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "kalta/series.hpp"

namespace kalta::tables {

/// The finite values of a column, and how they move from each to the next of the same id.
struct Summary {
  std::int64_t values = 0;
  std::int64_t last_row = -1;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  bool is_whole = true;
  std::int64_t steps = 0;
  std::int64_t rises = 0;
  std::int64_t falls = 0;
  std::int64_t rises_by_one = 0;
  double least_step = HUGE_VAL;
  double greatest_step = -HUGE_VAL;

  Summary() = default;
  explicit Summary(const SeriesView& series, std::span<const std::int64_t> id_of_row = {},
                   std::size_t ids = 1);

  [[nodiscard]] bool is_constant() const { return least == greatest; }
  [[nodiscard]] bool is_within(double low, double high) const {
    return values > 0 && is_whole && least >= low && greatest <= high;
  }
  /// One way, but for a few steps such as a change of the clock.
  [[nodiscard]] bool is_ordered() const {
    return rises + falls > 0 && std::min(rises, falls) * 20 <= rises + falls;
  }
  /// Its steps differ only by rounding.
  [[nodiscard]] bool is_uniform() const {
    return rises + falls > 0 && greatest_step - least_step <= std::abs(greatest_step) / 2;
  }
};

double value_at(const SeriesView& series, std::int64_t row);

/// The finite values among up to `count` rows that are spread over the series.
std::vector<double> sample_of(const SeriesView& series, std::int64_t count);

}  // namespace kalta::tables
