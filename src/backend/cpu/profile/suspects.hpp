#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/profile/filter.h"
#include "profile/searcher.hpp"

namespace kalta::cpu {

/// What a sweep knows of a window.
struct Watch {
  kernels::Gauge gauge;
  double norm;
  /// No less than the square that a pair must reach; negative if it seeks none.
  double ceiling;
};

/// The pairs that a sweep could not rule out. Measuring waits as long as it can, because by then a
/// better pair has ruled most of them out.
class Suspects {
 public:
  /// `row_watch` and `column_watch` are one array if the two sides are the same.
  Suspects(const kernels::Metric& metric, const profile::TileSide& rows, Watch* row_watch,
           const profile::TileSide& columns, Watch* column_watch, profile::Effort& effort)
      : metric_(metric),
        rows_(rows),
        columns_(columns),
        row_watch_(row_watch),
        column_watch_(column_watch),
        effort_(effort) {}

  /// Takes a pair that may be among the best of its row or its column, and lowers their ceilings.
  void add(std::int32_t row, std::int32_t column, kernels::Interval square) {
    // One pair's upper bound says nothing of a window's second best.
    if (rows_.k > 1) return measure(row, column);
    pairs_.push_back({row, column, square.low});
    row_watch_[row].ceiling = std::min(row_watch_[row].ceiling, square.high);
    column_watch_[column].ceiling = std::min(column_watch_[column].ceiling, square.high);
  }

  /// Measures every pair that is still in doubt, unless that could bring the sweep's count over
  /// `most_measured`. Returns whether it did.
  [[nodiscard]] bool settle(double most_measured);
  /// Keeps the list in proportion to the tile. Returns false if it had to settle, and could not.
  [[nodiscard]] bool trim(double most_measured);

 private:
  struct Pair {
    std::int32_t row;
    std::int32_t column;
    /// No more than its square.
    double low;
  };

  void measure(std::int32_t i, std::int32_t j);
  void drop_ruled_out();

  [[nodiscard]] std::int64_t windows() const { return rows_.side.size + columns_.side.size; }

  [[nodiscard]] bool is_ruled_out(const Pair& pair) const {
    return pair.low > std::max(row_watch_[pair.row].ceiling, column_watch_[pair.column].ceiling);
  }

  const kernels::Metric& metric_;
  const profile::TileSide& rows_;
  const profile::TileSide& columns_;
  Watch* row_watch_;
  Watch* column_watch_;
  profile::Effort& effort_;
  std::vector<Pair> pairs_;
};

}  // namespace kalta::cpu
