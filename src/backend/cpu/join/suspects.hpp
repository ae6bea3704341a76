#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backend/join/neighbor_lists.hpp"
#include "backend/join/searcher.hpp"
#include "kernels/join/filter.h"

namespace kalta::cpu {

/// What a sweep knows of a window.
struct WindowState {
  kernels::Gauge gauge;
  double norm;
  /// No less than the square that a pair must reach; negative if it seeks none.
  double cutoff;
};

/// The pairs that a sweep could not rule out. Measuring waits as long as it can, because by then a
/// better pair has ruled most of them out.
class Suspects {
 public:
  /// `row_states` and `column_states` are one array if the two sides are the same.
  Suspects(const kernels::Metric& metric, const join::TileSide& rows, WindowState* row_states,
           const join::TileSide& columns, WindowState* column_states, join::Effort& effort);

  /// Takes a pair that may be among the best of its row or its column, and lowers their cutoffs.
  void add(std::int32_t row, std::int32_t column, kernels::Interval square) {
    if (rows_.k > most_deferred) return measure(row, column);
    pairs_.push_back({row, column, square.low});
    lower(row_states_[row], *row_bounds_, row, column, square.high);
    lower(column_states_[column], column_bounds_, column, row, square.high);
  }

  /// Measures every pair that is still in doubt, unless that could bring the sweep's count over
  /// `most_measured`. Returns whether it did.
  [[nodiscard]] bool settle(double most_measured);
  /// Keeps the list in proportion to the tile. Returns false if it had to settle, and could not.
  [[nodiscard]] bool trim(double most_measured);

 private:
  /// With more neighbors than this, the pairs that wait would take too much memory.
  static constexpr std::int64_t most_deferred = 32;

  struct Pair {
    std::int32_t row;
    std::int32_t column;
    /// No more than its square.
    double low;
  };

  void lower(WindowState& state, join::NeighborLists& bounds, std::int32_t i, std::int32_t neighbor,
             double high) const {
    if (high >= state.cutoff) return;
    if (rows_.k > 1) bounds.offer(i, high, neighbor);
    state.cutoff = rows_.k > 1 ? std::min(state.cutoff, bounds.farthest(i)) : high;
  }

  [[nodiscard]] join::NeighborLists bounds_of(const join::TileSide& side) const;
  void measure(std::int32_t i, std::int32_t j);
  void drop_ruled_out();

  [[nodiscard]] std::int64_t neighbors() const {
    return (rows_.side.size + columns_.side.size) * rows_.k;
  }

  [[nodiscard]] bool is_ruled_out(const Pair& pair) const {
    return pair.low > std::max(row_states_[pair.row].cutoff, column_states_[pair.column].cutoff);
  }

  const kernels::Metric& metric_;
  const join::TileSide& rows_;
  const join::TileSide& columns_;
  WindowState* row_states_;
  WindowState* column_states_;
  join::Effort& effort_;
  std::vector<Pair> pairs_;
  /// For several neighbors: upper bounds on the squares of each window's best.
  join::NeighborLists column_bounds_;
  join::NeighborLists own_row_bounds_;
  join::NeighborLists* row_bounds_;
};

}  // namespace kalta::cpu
