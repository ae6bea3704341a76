#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/cell.hpp"
#include "io/records.hpp"
#include "io/timestamp.hpp"
#include "kalta/table.hpp"

namespace kalta::io {

/// How a text file is laid out.
struct Layout {
  char separator = no_separator;
  std::int64_t first_data_line = 0;
  std::optional<Record> header;
  /// One for each column. A column that the header does not name has an empty name.
  std::vector<std::string> names;
  std::vector<CellKind> kinds;
  /// The column of timestamps that are written as text.
  std::optional<std::size_t> time_column;
  /// The column that adds the time of day, when that one holds only dates.
  std::optional<std::size_t> clock_column;
  /// The column that was given, or seems, to say which series a row belongs to.
  std::optional<std::size_t> id_column;

  /// The record's time, if it has one of the kind that the other rows have.
  [[nodiscard]] std::optional<Timestamp> timestamp_of(const Record& record) const;
};

/// Works out the layout from the first rows. Throws InvalidArgument if they hold no data.
Layout find_layout(std::string_view text, const ReadOptions& options);

}  // namespace kalta::io
