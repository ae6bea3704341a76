#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "backend/cpu/join/core_query.hpp"
#include "join/pruned_search.hpp"

namespace kalta::join {

/// How many windows share a core, and how far apart the columns' cores lie. Each row needs a core
/// at every remainder of that stride.
struct CoreSpacing {
  std::int64_t span;
  std::int64_t stride;

  static CoreSpacing for_profile(std::int64_t window);
  /// Close pairs leave room for a looser bound, and an index that is quicker to build.
  static CoreSpacing for_close_pairs(std::int64_t window);

  /// What building the index and guessing from it cost; infinite if the job would then take over
  /// half the memory.
  [[nodiscard]] double setup_cost(const Direction& direction) const;
};

/// Whether a few rows, taken through all the columns, have neighbors near enough for an index.
bool has_near_neighbors(PrunedSearch& search);

/// Finishes rows by range queries on an index of the columns' cores. Those that no core can serve,
/// or whose query costs too much, are scanned one by one. Retired rows are passed over.
class IndexedSearch {
 public:
  /// Builds the index, and lowers the bounds by a guess for each core of the rows.
  IndexedSearch(PrunedSearch& search, CoreSpacing spacing);

  /// The cost of finishing these rows, from a sample of them.
  [[nodiscard]] double predict(Range rows, double furthest);

  /// Finds the neighbors that are within `furthest`. Calls `advance` with shares that add up to 1.
  void finish(Range rows, double furthest, const std::function<void(double)>& advance);

  /// So many rows keep the threads busy, and their queries alike.
  [[nodiscard]] std::int64_t rows_at_once() const;

 private:
  struct RowCore {
    std::int64_t start;
    Range rows;
    std::int32_t home_leaf = 0;
  };

  struct Findings {
    std::vector<std::pair<std::int64_t, Neighbor>> neighbors;
    std::vector<std::int64_t> rows_left;
    double cost = 0;
  };

  [[nodiscard]] cpu::CoreJoin core_join() const;
  /// Covers the rows that seek a neighbor, once for each remainder.
  [[nodiscard]] std::vector<RowCore> place_cores(Range rows, std::int64_t remainders) const;
  [[nodiscard]] RowCore core_from(std::int64_t row, std::int64_t end, std::int64_t remainder) const;
  /// Sets the home leaves, and if `guesses`, follows the likeliest match in each.
  void locate(std::vector<RowCore>& cores, bool guesses);
  [[nodiscard]] Findings query(std::span<const RowCore> cores, double furthest) const;
  [[nodiscard]] Findings query_all(std::vector<RowCore> cores, double furthest,
                                   const std::function<void(double)>& advance);

  PrunedSearch& search_;
  CoreSpacing spacing_;
  /// Those of the rows, and if they differ, of the columns.
  std::vector<cpu::Cores> cores_;
  /// There is none if no column has a core that varies.
  std::optional<cpu::CoreIndex> index_;
};

}  // namespace kalta::join
