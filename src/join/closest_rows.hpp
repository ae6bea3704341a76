#pragma once

#include <functional>
#include <optional>

#include "join/indexed_search.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::join {

/// A profile that is filled in from the smallest distances up. Every wanted row that is within some
/// distance of its neighbor has its final entry, and the others have none.
class ClosestRows {
 public:
  /// `profile` has all but its arrays.
  ClosestRows(PrunedSearch& search, MatrixProfile profile);

  enum class Growth { grown, complete, too_costly };

  /// Raises that distance so far that about `pairs` more separate pairs are within it. A position
  /// that is not wanted now must never be wanted again.
  Growth grow(std::int64_t pairs, const std::function<bool(std::int64_t position)>& is_wanted);

  [[nodiscard]] const MatrixProfile& profile() const { return profile_; }

 private:
  /// It takes in the rows that round to the same public distance or key.
  [[nodiscard]] double just_beyond(double distance) const;
  /// One for each window's length of rows, unless all of them are retired.
  [[nodiscard]] std::vector<float> lowest_bounds() const;
  void enter_rows_within(double distance);

  PrunedSearch& search_;
  std::optional<IndexedSearch> index_;
  MatrixProfile profile_;
  double distance_ = 0;
  int rounds_ = 0;
};

}  // namespace kalta::join
