#pragma once

#include <cmath>
#include <cstdint>

#include "backend/cpu/join/direct.hpp"
#include "backend/join/searcher.hpp"

namespace kalta::cpu {

/// Keeps a tally in the two sides of a sweep. See kernels/join/tally.h.
class TallyKeeper {
 public:
  TallyKeeper(const join::Settings& settings, const join::TileSide& rows,
              const join::TileSide& columns)
      : metric_(settings.metric), tally_(settings.tally), rows_(rows), columns_(columns) {}

  /// The square within which a row wants its pairs. Only rows look for them.
  [[nodiscard]] double cutoff(std::int64_t i) const {
    if (tally_.keeps == kernels::KEEP_TOTALS) return range_cutoff(tally_, 1);
    return line_cutoff(tally_, &rows_.cells[rows_.ranks[i]], rows_.line);
  }

  /// Takes in a pair whose square, times that of `scale`, lies in an interval.
  void add(std::int64_t i, std::int64_t j, kernels::Interval square, double scale = 1) const {
    if (tally_.keeps == kernels::KEEP_GREATEST) {
      std::int64_t& cell = rows_.cells[rows_.ranks[i] + columns_.ranks[j]];
      if (weight_of(tally_, square.low) > static_cast<double>(cell))
        cell = std::max(cell, weigh(i, j, square, scale));
      return;
    }
    const std::int64_t weight = weigh(i, j, square, scale);
    rows_.ranks[i] += weight;
    columns_.ranks[j] += weight;
  }

 private:
  [[nodiscard]] std::int64_t weigh(std::int64_t i, std::int64_t j, kernels::Interval square,
                                   double scale) const {
    const double weight = certain_weight(tally_, square, range_cutoff(tally_, scale));
    return static_cast<std::int64_t>(
        std::isnan(weight)
            ? measured_weight(tally_, measure_pair(metric_, rows_.side, i, columns_.side, j))
            : weight);
  }

  kernels::Metric metric_;
  kernels::Tally tally_;
  const join::TileSide& rows_;
  const join::TileSide& columns_;
};

}  // namespace kalta::cpu
