#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/table.hpp"
#include "table/cells/column_reader.hpp"
#include "table/delimited/records.hpp"

namespace kalta::tables {

/// A start and a rate that stand as bare numbers above the data.
struct StartAndRate {
  double start_seconds = 0;
  double samples_a_second = 0;
};

/// How a text file is laid out.
struct Layout {
  char separator = no_separator;
  /// Where the data starts: after so many lines, at this byte.
  std::int64_t lines_above = 0;
  std::size_t offset = 0;
  /// The cells of the rows just above the data, which may come again among it.
  std::vector<std::vector<std::string>> header_rows;
  std::vector<ColumnPlan> columns;
  /// The column whose timestamp marks a row as data, and the first of numbers.
  std::optional<std::size_t> first_times;
  std::optional<std::size_t> first_numbers;
  std::optional<StartAndRate> start_and_rate;
  Notes notes;
  std::vector<Guess> guesses;

  /// Whether a row that starts like a comment is data all the same, as that of the id #2 is.
  [[nodiscard]] bool is_data_despite_mark(const Record& record) const;
  [[nodiscard]] bool repeats_header(const Record& record) const;
};

/// Works out the layout from the first rows. Throws InvalidArgument if they hold no data.
Layout find_layout(std::string_view text, const ReadOptions& options);

}  // namespace kalta::tables
