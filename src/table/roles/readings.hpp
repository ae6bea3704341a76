#pragma once

#include <cstdint>
#include <span>

#include "table/raw_table.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {

/// Where a column stands in its table.
struct Setting {
  std::int64_t rows = 0;
  bool has_times = false;
  bool is_written = false;
  bool has_names = false;
  /// Whether it is the first that most rows fill.
  bool is_first = false;
};

/// The role of a column that gives neither the times nor the ids, with the reason. Its summary
/// follows each id.
ColumnRole role_of(const RawColumn& column, const Summary& summary, const Setting& setting);

/// Keeps the columns that are likeliest to be what the user came for, and notes the others. The
/// summaries are those of the table's columns.
void keep_likeliest(Table& table, std::span<const Summary> summaries);

/// Notes the columns that are not used, those with one reason together.
void note_passed_over(const std::vector<ColumnRole>& roles, Notes& notes);

}  // namespace kalta::tables
