#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/table.hpp"

namespace kalta::io {

/// The most columns that a file may have.
inline constexpr std::int64_t most_columns = 10'000;

/// A column of the file, before it is known whether anybody wants it.
struct RawColumn {
  /// From the header; empty if there is none.
  std::string name;
  /// Absent for a column of text or timestamps.
  std::optional<SeriesView> values;
  std::shared_ptr<const void> storage;
  /// Why it cannot be used. This is an error only if the column is wanted.
  std::string problem;
  std::vector<std::string> notes;

  template <Sample T>
  void own(std::vector<T> numbers) {
    const auto shared = std::make_shared<const std::vector<T>>(std::move(numbers));
    values = SeriesView(*shared);
    storage = shared;
  }
};

/// All that a reader found in a file.
struct RawTable {
  std::vector<RawColumn> columns;
  /// Times that were written as text. Those written as numbers are still among the columns.
  Timeline times;
  std::vector<std::string> notes;
  std::optional<std::size_t> id_column;
  std::vector<std::string> ids;
  std::vector<std::int64_t> id_of_row;
};

/// Where a table's columns, and times that were written as numbers, stand in the file.
struct Positions {
  std::vector<std::size_t> readings;
  std::optional<std::size_t> numeric_times;
};

RawTable read_text(std::string_view text, const ReadOptions& options);
RawTable read_npy(std::string bytes);

/// Tells the signals from the times, counters and labels, or picks the columns that were asked for.
Table assign_roles(RawTable raw, const ReadOptions& options, Positions* positions = nullptr);

}  // namespace kalta::io
