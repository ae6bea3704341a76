#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/timeline.hpp"

namespace kalta {

/// How to read a date such as 01/02/03.
enum class DateOrder { day_first, month_first, year_first };

/// What is left empty is worked out from the file. If the file cannot settle it, that is an error.
struct ReadOptions {
  /// The columns to return, each by its name or its position from 0. By default, every column of
  /// numbers that looks like readings, and not like a time, a counter, a label, an id or a
  /// constant.
  std::vector<std::string> columns;
  /// Also return the readings that are all missing, are constant, hold only 0 and 1, or only move
  /// one way.
  bool all_readings = false;
  /// The column that says which series a row belongs to, in the same form. By default, one named
  /// like "id", "sensor" or "series" whose values recur.
  std::optional<std::string> id_column;
  /// The column that holds the times, in the same form.
  std::optional<std::string> time_column;
  /// When false, Table::times stays empty and a fault in the times is no error.
  bool read_times = true;
  /// A name that iconv knows. By default, text is taken as UTF-8.
  std::optional<std::string> encoding;
  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator;
  /// '.' or ','.
  std::optional<char> decimal;
  std::optional<DateOrder> date_order;
};

struct Column {
  /// The name in the header, or else the position from 0.
  std::string name;
  /// One value for each data row, with NaN where it is missing. Text gives float64, or a 64-bit
  /// integer type where float64 would round; a .npy array keeps its type.
  SeriesView values;
  /// Keeps the values alive.
  std::shared_ptr<const void> storage;
};

/// The data rows of a file, in the file's order. Titles, headers, comments and empty rows are not
/// data rows.
struct Table {
  /// At least one.
  std::vector<Column> columns;
  /// Empty if the file has no times.
  Timeline times;
  /// What was assumed or left out, a sentence each.
  std::vector<std::string> notes;
  /// The distinct cells of the id column, in the order of their first rows. Empty without one.
  std::vector<std::string> ids;
  /// For each row, its place in `ids`.
  std::vector<std::int64_t> id_of_row;
};

/// Reads delimited text or a NumPy .npy array, whichever the content is. The path "-" is standard
/// input. Throws InvalidArgument, naming the line and the cause, for what it cannot read for sure.
KALTA_API Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for content that is already in memory.
KALTA_API Table parse_table(std::string content, const ReadOptions& options = {});

}  // namespace kalta
