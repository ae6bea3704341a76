#pragma once

// A search of the index for the rows that share one core.

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/join/core_index.hpp"

namespace kalta::cpu {

/// What the queries of a search have in common.
struct CoreJoin {
  kernels::Metric metric;
  kernels::Side rows;
  kernels::Side columns;
  join::Zone excluded;
  const Cores& row_cores;
  const CoreIndex& index;

  /// How many windows hold a core.
  [[nodiscard]] std::int64_t span() const { return metric.window - row_cores.length + 1; }
  /// The least 1 - r^2 of two cores at which row `i` could have a pair within the square `cutoff`.
  [[nodiscard]] double loss(std::int64_t i, std::int64_t core, double cutoff) const;
};

struct CoreQuery {
  struct Row {
    /// The square that a pair must reach; negative if the row seeks nothing here.
    double cutoff = -1;
    /// The best that was measured.
    std::int64_t key = INT64_MAX;
    std::int64_t column = -1;
    /// A pair that may be better. Most are displaced before they need to be measured.
    std::int64_t pending = -1;
    double pending_low = 0;
  };

  /// `cutoffs` are those of the rows `served`, whose losses must be under 1.
  CoreQuery(const CoreJoin& join, std::int64_t start, join::Range served,
            std::span<const double> cutoffs);

  /// Sets all that follows from the rows' cutoffs.
  void tighten(const CoreJoin& join);
  void measure_pending(const CoreJoin& join, std::int64_t place);

  CorePoint point;
  /// Of the distance within which points matter; negative once the query is abandoned.
  std::int32_t reach_square = 0;
  /// The same for a product of points plus the column's offsets, up to each stage.
  std::array<std::int32_t, stages> least_products{};
  double least_correlation = 0;
  /// What it has cost, and the cost at which it is abandoned.
  double cost = 0;
  double budget = HUGE_VAL;

  std::int64_t start;
  /// The arrays have a place for each window that holds the core, from this one on.
  std::int64_t first_row;
  join::Range places;
  std::vector<float> shape;
  std::vector<Row> rows;
  /// In the units of the shape: a window's first and last values if they are outside the core, its
  /// mean times its length, and its part in the covariance that a pair must reach.
  std::vector<double> firsts;
  std::vector<double> lasts;
  std::vector<double> totals;
  std::vector<double> needs;
};

/// Takes queries down the tree together, so that a leaf is read once for all of them. They should
/// be in the order of their home leaves.
void search_cores(const CoreJoin& join, std::span<CoreQuery> queries);

/// The start of the likeliest match for a row's core in one leaf, or -1.
std::int64_t likeliest_core(const CoreJoin& join, std::int64_t start, const CorePoint& point,
                            std::int64_t leaf);

}  // namespace kalta::cpu
