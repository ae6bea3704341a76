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
  /// No less than the square of the window's best pair so far; negative if it seeks none.
  double ceiling;
};

/// The pairs that a sweep could not rule out. Measuring waits as long as it can, because by then a
/// better pair has ruled most of them out.
class Suspects {
 public:
  /// `row_watch` and `column_watch` are one array if the two sides are the same.
  Suspects(const kernels::Metric& metric, const profile::TileSide& rows, Watch* row_watch,
           const profile::TileSide& columns, Watch* column_watch)
      : metric_(metric),
        rows_(rows),
        columns_(columns),
        row_watch_(row_watch),
        column_watch_(column_watch) {}

  void add(std::int32_t row, std::int32_t column, double low) {
    pairs_.push_back({row, column, low});
  }

  /// Keeps the list in proportion to the tile.
  void trim(profile::Effort& effort);
  /// Measures every pair that is still in doubt.
  void settle(profile::Effort& effort);

 private:
  struct Pair {
    std::int32_t row;
    std::int32_t column;
    /// No more than its square.
    double low;
  };

  [[nodiscard]] bool is_ruled_out(const Pair& pair) const {
    return pair.low > std::max(row_watch_[pair.row].ceiling, column_watch_[pair.column].ceiling);
  }

  const kernels::Metric& metric_;
  const profile::TileSide& rows_;
  const profile::TileSide& columns_;
  Watch* row_watch_;
  Watch* column_watch_;
  std::vector<Pair> pairs_;
};

}  // namespace kalta::cpu
