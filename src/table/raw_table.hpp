#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/table.hpp"
#include "table/cells/label_column.hpp"
#include "table/cells/time_column.hpp"

namespace kalta::tables {

using Notes = std::vector<std::string>;

/// The most columns that a source may have.
inline constexpr std::int64_t most_columns = 10'000;

template <Sample T>
Column owning_column(std::string name, std::vector<T> numbers) {
  const auto shared = std::make_shared<const std::vector<T>>(std::move(numbers));
  return {std::move(name), SeriesView(*shared), shared};
}

/// A typed column of a source, before it has a role. It holds numbers, times or labels. Numbers
/// that may be ids keep their labels too.
struct RawColumn {
  /// From the header; empty if there is none.
  std::string name;
  /// From a row of units.
  std::string unit;
  std::optional<SeriesView> values;
  std::shared_ptr<const void> storage;
  std::optional<TimeColumn> times;
  std::optional<LabelColumn> labels;
  /// Whether it was left in the file, as nobody wanted it.
  bool is_skipped = false;
  /// Whether its being empty would be the layout of the file, and no dead sensor.
  bool is_unfilled = false;
  /// Whether its numbers are the ticks of dates outside the years that a Timeline reaches.
  bool is_distant_time = false;
  /// Why its numbers cannot be used.
  std::string problem;
  /// Cells with digits that were taken as missing.
  std::int64_t lost_cells = 0;
  Notes notes;

  template <Sample T>
  void own(std::vector<T> numbers) {
    const Column column = owning_column({}, std::move(numbers));
    values = column.values;
    storage = column.storage;
  }
};

/// All that a source yields.
struct RawTable {
  std::vector<RawColumn> columns;
  std::int64_t rows = 0;
  /// Whether its numbers were written as text, where a code may stand for a missing value.
  bool is_written = false;
  Notes notes;
  /// As in Table.
  Notes unread;
  std::vector<Guess> guesses;

  [[nodiscard]] std::string name_of(std::size_t i) const {
    return columns[i].name.empty() ? std::to_string(i) : columns[i].name;
  }
};

}  // namespace kalta::tables
