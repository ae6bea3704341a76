#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "table/cells/cell.hpp"
#include "table/cells/number_column.hpp"
#include "table/raw_table.hpp"

namespace kalta::tables {

/// What is known of a column of text cells before they are read.
struct ColumnPlan {
  std::string name;
  std::string unit;
  CellKind kind = CellKind::missing;
  /// Whether its cells are needed as they were written, whatever they hold.
  bool keeps_labels = false;
  std::optional<char> decimal;
  char separator = ',';
  Unit place = Unit::line;
  /// Whether the header names it though the first rows have no room for it, or fill none before it.
  bool is_unfilled = false;
};

/// Whether the options, or its name, say that the column at `position` holds ids.
bool may_hold_ids(std::string_view name, std::size_t position, const ReadOptions& options);

/// Turns the cells of one column into numbers, times or labels. The plan must outlive it.
class ColumnReader {
 public:
  explicit ColumnReader(const ColumnPlan& plan);

  void add(std::string_view cell, std::int64_t line) {
    if (numbers_) numbers_->add(cell, line);
    if (times_) times_->add(times_->parse(cell), cell, line);
    if (labels_) labels_->add(cell);
  }
  /// Adds the cell only if it holds a time.
  bool add_if_time(std::string_view cell, std::int64_t line);

  /// Adds the rows of a later piece of the text.
  void append(const ColumnReader& later, std::int64_t lines_before);
  void reserve(std::int64_t rows);
  /// About how much memory a row takes.
  [[nodiscard]] int bytes_a_row() const { return (numbers_ || times_ ? 8 : 0) + (labels_ ? 4 : 0); }

  /// Null unless it reads numbers.
  NumberColumn* numbers() { return numbers_ ? &*numbers_ : nullptr; }

  RawColumn finish() &&;

 private:
  void find_numbers_in_labels(RawColumn& column) const;

  const ColumnPlan* plan_;
  std::optional<NumberColumn> numbers_;
  std::optional<TimeColumn> times_;
  std::optional<LabelColumn> labels_;
  std::string last_cell_;
  std::optional<Timestamp> last_stamp_;
};

/// Reads a column of a typed source whose cells are text, and which may hold numbers or times.
RawColumn read_cells(ColumnPlan plan, std::int64_t rows,
                     const std::function<std::string_view(std::int64_t)>& cell);

}  // namespace kalta::tables
