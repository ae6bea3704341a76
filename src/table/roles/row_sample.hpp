#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kalta/series.hpp"

namespace kalta::tables {

/// A division of the rows of a sample.
struct Groups {
  /// For each row, from 0 to `count`.
  std::vector<std::int64_t> of_row;
  std::int64_t count = 0;

  [[nodiscard]] Groups divided_by(const Groups& other) const;
};

/// How the labels of a column are mixed in time.
struct Mixing {
  /// The rows that have another label than the commonest.
  std::int64_t minority = 0;
  /// How often the label changes from one row to the next, and how often to one that it has had.
  std::int64_t switches = 0;
  std::int64_t returns = 0;
  /// Whether the table keeps the rows of each label together, though their times are mixed.
  bool is_kept_together = false;
  /// Whether all rows together keep a steady pace, and whether those of each label do.
  bool is_steady = false;
  bool is_steady_within = false;
  /// Whether the labels turn with the days of the week, or with months.
  bool follows_calendar = false;
  /// How far values move from row to row within a label, as a share of how far across labels.
  double roughness = 1;

  [[nodiscard]] bool alternates() const { return 2 * switches >= minority; }
};

/// Rows of a table in the order of time: all of them, or those of some stretches of time.
class RowSample {
 public:
  /// Without `times`, the rows keep their order.
  RowSample(std::int64_t rows, std::span<const std::int64_t> times);

  [[nodiscard]] std::int64_t size() const { return std::ssize(rows_); }
  /// `code` tells a table's row from those of other groups.
  [[nodiscard]] Groups groups_by(const std::function<std::int64_t(std::int64_t row)>& code) const;
  /// How many rows have the time of an earlier one of their group.
  [[nodiscard]] std::int64_t repeats(const Groups& groups) const;
  /// How `labels` are mixed within each of `series`. `values` may be null.
  [[nodiscard]] Mixing mixing(const Groups& series, const Groups& labels,
                              const SeriesView* values) const;

 private:
  bool has_times_;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> times_;
};

}  // namespace kalta::tables
