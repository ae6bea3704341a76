#include "table/stream_head.hpp"

#include <algorithm>
#include <set>

#include "kalta/error.hpp"
#include "table/delimited/decoder.hpp"
#include "table/delimited/rows.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

// The lines keep their numbers.
std::string without_garbled_lines(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const bool is_garbled = line.size() > longest_record ||
                            line.find('\0') != std::string_view::npos ||
                            std::ranges::count(line, '"') % 2 == 1;
    kept.append(is_garbled ? "" : line).push_back('\n');
  }
  return kept;
}

RawTable sound_rows(std::string_view text, const Layout& layout) {
  Rows all(layout);
  for (std::int64_t lines = layout.lines_above; !text.empty(); ++lines) {
    Rows one(layout);
    try {
      one.read(take_line(text), lines, /*is_last=*/true);
    } catch (const InvalidArgument&) {
      continue;
    }
    if (one.size() > 0) all.append(one, 0);
  }
  RawTable table = std::move(all).finish();
  if (table.rows == 0) throw InvalidArgument("the first lines hold no whole data row");
  // Their faults are noted when the same lines are read as rows.
  for (RawColumn& column : table.columns) {
    if (column.problem.empty()) column.notes.clear();
  }
  return table;
}

// Of thousands of ids, the first lines hold each only once, and of those that come and go, only
// one.
ColumnNames ids_to_expect(const RawTable& raw, const Table& table, const Choices& choices) {
  std::set<std::pair<std::int64_t, std::int64_t>> distinct;
  for (std::size_t row = 0; row < table.times.nanoseconds.size(); ++row)
    distinct.emplace(table.times.nanoseconds[row], table.ids.empty() ? 0 : table.id_of_row[row]);
  const bool share_times = !distinct.empty() && 10 * std::ssize(distinct) < raw.rows;
  ColumnNames ids;
  for (std::size_t i = 0; i < raw.columns.size(); ++i) {
    const RawColumn& column = raw.columns[i];
    const bool varies = column.labels && column.labels->distinct().size() > 1;
    const bool is_named =
        column.labels && names_series(column.name) && (!column.values || share_times);
    if (std::ranges::count(choices.key, i) > 0 || is_named ||
        (share_times && varies && !column.values && !column.times))
      ids.push_back(raw.name_of(i));
  }
  return ids;
}

}  // namespace

std::size_t StreamHead::end_in(std::string_view text) {
  constexpr int head_lines = 100;
  std::size_t end = 0;
  for (int line = 0; line < head_lines; ++line) {
    end = text.find('\n', end) + 1;
    if (end == 0) break;
  }
  return end;
}

StreamHead::StreamHead(std::string_view given, ReadOptions options, Notes& notes)
    : date_order(options.date_order) {
  const std::string text = without_garbled_lines(without_byte_order_mark(given));
  layout = find_layout(text, options);
  const RawTable raw = sound_rows(std::string_view(text).substr(layout.offset), layout);
  Table table = assign_roles(raw, options, {}, &choices);
  if (options.id_column.empty()) {
    options.id_column = ids_to_expect(raw, table, choices);
    if (options.id_column.size() > choices.key.size())
      table = assign_roles(raw, options, {}, &choices);
  }
  if (table.times.nanoseconds.empty()) choices.times = {};
  for (const std::size_t i : choices.times.columns()) {
    const std::optional<TimeColumn>& times = raw.columns[i].times;
    if (!date_order && times && times->needs_order()) date_order = times->proven_order();
  }
  for (const Column& column : table.columns) names.push_back(column.name);
  notes = std::move(table.notes);
}

}  // namespace kalta::tables
