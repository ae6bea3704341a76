#pragma once

#include <cstdlib>

#include "kalta/inspect.hpp"
#include "kalta/table.hpp"

/// Reads every value and puts the rows in order, and aborts if the parts of the table differ in
/// length.
inline void check_table(const kalta::Table& table) {
  const auto rows = static_cast<std::size_t>(table.columns.at(0).values.size());
  for (const kalta::Column& column : table.columns) {
    if (column.values.to_float64().size() != rows) std::abort();
  }
  if (!table.ids.empty() && table.id_of_row.size() != rows) std::abort();
  if (!table.steps.empty() && table.steps.size() != rows) std::abort();
  std::size_t in_series = 0;
  for (const kalta::SeriesSpan& series : kalta::inspect(table).series) in_series += series.rows;
  if (in_series != rows) std::abort();
  if (table.times.nanoseconds.empty()) return;
  if (table.times.nanoseconds.size() != rows) std::abort();
  kalta::format_time(table.times, 0);
  kalta::format_time(table.times, std::ssize(table.times.nanoseconds) - 1);
}
