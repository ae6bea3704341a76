#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/cells/cell.hpp"
#include "table/delimited/records.hpp"

namespace kalta::tables {

/// The rows just above the data that say something about each column.
struct Header {
  /// The cells of each, from the top.
  std::vector<std::vector<std::string>> rows;
  /// The line that names the columns, if one does.
  std::optional<std::int64_t> line;
  /// One for each column, or more. They are empty where the header gives none.
  std::vector<std::string> names;
  std::vector<std::string> units;
};

/// Tells the row of names from titles, group names, types and units among the records `above` the
/// data. With `is_given`, the first of them names the columns. Throws InvalidArgument if there are
/// fewer names than columns.
Header find_header(std::span<const Record> above, const Record& first_data,
                   const std::vector<CellKind>& kinds, char separator, bool is_given);

}  // namespace kalta::tables
