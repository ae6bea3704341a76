#pragma once

// What the searches that avoid most pairs have in common. They leave each row that they finish
// with the neighbor that a sweep would give it, to the bit.

#include <optional>
#include <span>

#include "backend/cpu/join/direct.hpp"
#include "backend/cpu/join/row_scan.hpp"
#include "join/nearest.hpp"

namespace kalta::join {

/// Upper bounds on each row's final distance, the means to finish single rows, and a count of the
/// work done. It serves a join with one direction and one neighbor, in an arena.
class PrunedSearch {
 public:
  /// The bound of a row that is no longer of interest, or has no neighbor.
  static constexpr float retired = -1;

  /// `budget` is the cost at which a sweep would be the better way; see backend/join/costs.hpp.
  PrunedSearch(const Direction& direction, Nearest& nearest, double budget);

  /// No neighbor further than this changes the row's result; negative if none does.
  [[nodiscard]] double limit(std::int64_t i) const;

  /// Lowers the bounds along the diagonal of a pair, for as long as they fall. Threads may do so
  /// side by side. Returns the cost.
  double follow(std::int64_t i, std::int64_t j);

  /// Lowers the bounds by a guess at each row's neighbor, as a position or -1. Adjacent guesses
  /// should mostly lie on one diagonal.
  void bound_by(std::span<const std::int64_t> guesses);

  /// Built on first use, which must not be by several threads.
  const cpu::RowScan& row_scan();
  [[nodiscard]] double row_cost() const;
  /// Takes each row through all the columns. None further than `furthest` is looked for.
  void finish_rows(std::span<const std::int64_t> rows, double furthest);

  [[nodiscard]] bool can_afford(double cost) const { return spent + cost <= budget; }

  Direction direction;
  Nearest& nearest;
  runtime::Array<float> bounds;
  double budget;
  double spent = 0;

 private:
  cpu::BoundedDiagonal along(std::int64_t diagonal);

  std::optional<cpu::RowScan> row_scan_;
};

}  // namespace kalta::join
