#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/timeline.hpp"

namespace kalta {

/// How to read a date such as 01/02/03.
enum class DateOrder { day_first, month_first, year_first };

/// One column, or a list of them.
struct ColumnNames : std::vector<std::string> {
  using std::vector<std::string>::vector;
  ColumnNames(const char* name) : ColumnNames(std::string(name)) {}
  ColumnNames(std::string name) { push_back(std::move(name)); }
};

/// What is left empty is worked out from the file. If the file cannot settle it, that is an error.
struct ReadOptions {
  /// The columns to return, each by its name or its position from 0. By default, every column of
  /// numbers that is not a time, an id, a counter, a label or a constant.
  std::vector<std::string> columns;
  /// Also return the readings that are all missing, are constant, hold only 0 and 1, or only move
  /// one way.
  bool all_readings = false;
  /// The columns that together say which series a row belongs to, in the same form. Among several
  /// files, "file" keeps each apart.
  ColumnNames id_column;
  /// The column that holds the times, in the same form.
  std::optional<std::string> time_column;
  /// When false, Table::times and Table::steps stay empty and a fault in the times is no error.
  bool read_times = true;
  /// A name that iconv knows. By default, text is taken as UTF-8.
  std::optional<std::string> encoding;
  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator;
  /// '.' or ','.
  std::optional<char> decimal;
  std::optional<DateOrder> date_order;
  /// The line that names the columns, from 1, or 0 if none does.
  std::optional<std::int64_t> header_row;
  /// The sheet of a workbook. By default, the largest.
  std::optional<std::string> sheet;
  /// The numbers that stand for a missing value; an empty list for none. By default, text and
  /// spreadsheets are searched for conventional codes such as -9999.
  std::optional<std::vector<double>> missing;
  /// Keep the rows from and to these times, both included. A time without a zone is on each row's
  /// own clock, and a date alone covers its day. Without dates, give a duration or a step number.
  std::optional<std::string> from;
  std::optional<std::string> to;
  /// Keep the rows of these ids alone.
  std::vector<std::string> ids;
  /// Without `columns`, return every column of numbers that the options give no other role.
  bool all_numbers = false;
};

struct Column {
  /// The name in the header, or else the position from 0.
  std::string name;
  /// One value for each data row, with NaN where it is missing. Text gives float64, or a 64-bit
  /// integer type where float64 would round; typed values keep their type if they can.
  SeriesView values;
  /// Keeps the values alive.
  std::shared_ptr<const void> storage;
};

/// What a column of the source was taken for.
enum class Role { reading, time, id, counter, label, unreadable };

/// Its name, such as "reading".
KALTA_API std::string_view to_string(Role role);

struct ColumnRole {
  std::string name;
  Role role = Role::reading;
  /// Whether it went into the table's columns, times or ids.
  bool is_used = false;
  /// A phrase, such as "counts the rows".
  std::string reason;
  /// The command's option that would give it another role.
  std::string option;
};

/// Something else that was worked out about the source, such as its separator.
struct Guess {
  std::string subject;
  std::string value;
  /// The command's option that would change it, if there is one.
  std::string option;
};

/// The data rows of a source, in its own order. Titles, headers, comments and empty rows are not
/// data rows.
struct Table {
  /// At least one.
  std::vector<Column> columns;
  /// Empty if the source has no times.
  Timeline times;
  /// What was assumed or left out, a sentence each.
  std::vector<std::string> notes;
  /// The name of each series of a long table, in the order of their first rows: the values of its
  /// id columns, with spaces between. Empty without ids.
  std::vector<std::string> ids;
  /// For each row, its place in `ids`.
  std::vector<std::int64_t> id_of_row;
  /// For each row, the number that orders it, if there are such numbers in place of times.
  std::vector<double> steps;
  /// Readings that could not be read, a phrase each. A scan counts them as not examined.
  std::vector<std::string> unread;
  /// One for each column of the source.
  std::vector<ColumnRole> roles;
  std::vector<Guess> guesses;

  [[nodiscard]] std::int64_t rows() const {
    return columns.empty() ? 0 : columns.front().values.size();
  }
};

/// Reads a file in any format of docs/input-files.md, whichever its content shows, or all the files
/// in a folder. The path "-" is standard input. It runs on the CPU, whatever the device. Throws
/// InvalidArgument, naming the line and the cause, for what it cannot read for sure.
KALTA_API Table read_table(const std::filesystem::path& path, const ReadOptions& options = {},
                           const Execution& execution = {});

/// The same for several. The parts of one recording are joined in the order of time, and other
/// files become ids.
KALTA_API Table read_table(std::span<const std::filesystem::path> paths,
                           const ReadOptions& options = {}, const Execution& execution = {});

/// The same for content that is already in memory.
KALTA_API Table parse_table(std::string content, const ReadOptions& options = {},
                            const Execution& execution = {});

}  // namespace kalta
