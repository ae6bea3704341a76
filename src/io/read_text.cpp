#include <fmt/core.h>

#include <algorithm>

#include "io/id_column.hpp"
#include "io/layout.hpp"
#include "io/number_column.hpp"
#include "io/raw_table.hpp"
#include "io/text.hpp"
#include "io/time_column.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

constexpr std::size_t longest_footer = 20;

bool names_a_total(std::string_view cell) {
  return !cell.empty() && is_letter(cell.front()) &&
         is_one_of(lowercase(cell.substr(0, cell.find(':'))),
                   {"total", "totals", "grand total", "sum", "average", "mean"});
}

bool may_be_a_reading(std::string_view name) {
  return std::any_of(name.begin(), name.end(), is_digit) ||
         std::none_of(name.begin(), name.end(), is_letter);
}

class TableBuilder {
 public:
  TableBuilder(const Layout& layout, const ReadOptions& options)
      : layout_(layout),
        options_(options),
        ids_(/*is_guess=*/!options.id_column),
        columns_(layout.kinds.size(), NumberColumn(options.decimal, layout.separator)),
        first_numbers_(std::find_if(layout.kinds.begin(), layout.kinds.end(), is_numeric) -
                       layout.kinds.begin()) {}

  /// A row that does not look like data is held back. It is a footer unless data follows it.
  void add(const Record& record) {
    const std::optional<Timestamp> stamp = layout_.timestamp_of(record);
    if (layout_.time_column ? !stamp : !looks_like_data(record)) {
      if (layout_.header && record.has_cells_of(*layout_.header)) return;
      held_.push_back(record);
      if (held_.size() > longest_footer) release_held();
      return;
    }
    release_held();
    add_cells(record);
    if (stamp && options_.read_times) times_.add(*stamp, record.line);
  }

  RawTable finish() && {
    RawTable table;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      table.columns.push_back(std::move(columns_[i]).finish());
      table.columns.back().name = layout_.names[i];
    }
    if (layout_.id_column && std::move(ids_).finish(table)) table.id_column = layout_.id_column;
    if (!held_.empty()) {
      table.notes.push_back(fmt::format("Left out {} below the data, from line {} ({}).",
                                        counted(std::ssize(held_), "row"), held_.front().line,
                                        excerpt(held_.front()[0])));
    }
    if (layout_.time_column && options_.read_times) {
      std::optional<DateOrder> order = options_.date_order;
      table.times = std::move(times_).finish(order, table.notes);
    }
    return table;
  }

 private:
  [[nodiscard]] bool looks_like_data(const Record& record) const {
    if (names_a_total(record[0])) return false;
    if (first_numbers_ == columns_.size()) return true;
    const std::string_view cell = record[first_numbers_];
    if (cell.empty()) return record.size() == columns_.size();
    if (is_digit(cell.back())) return true;
    const CellKind kind = kind_of(cell);
    return kind == CellKind::missing || kind == layout_.kinds[first_numbers_];
  }

  void release_held() {
    for (const Record& record : held_) {
      if (layout_.time_column && options_.read_times) {
        std::string written(record[*layout_.time_column]);
        if (layout_.clock_column) written.append(" ").append(record[*layout_.clock_column]);
        throw InvalidArgument(fmt::format("line {}: {} is not a time; correct it or remove the row",
                                          record.line, excerpt(written)));
      }
      add_cells(record);
    }
    held_.clear();
  }

  void add_cells(const Record& record) {
    if (record.size() != columns_.size()) check_width(record);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const CellKind kind = layout_.kinds[i];
      // The first row is enough to show that a column holds text.
      if (rows_ == 0 || is_numeric(kind) || kind == CellKind::missing) {
        columns_[i].add(record[i], record.line);
      }
    }
    if (layout_.id_column) ids_.add(record[*layout_.id_column]);
    ++rows_;
  }

  // Extra cells are harmless after a label, and missing ones wherever separators keep the place.
  void check_width(const Record& record) const {
    const bool ends_in_label = layout_.kinds.back() == CellKind::text;
    const bool too_long = record.width() > columns_.size() && !ends_in_label;
    const bool too_short =
        layout_.separator == ' ' && record.size() + (ends_in_label ? 1 : 0) < columns_.size();
    if (!too_long && !too_short) return;
    throw InvalidArgument(fmt::format(
        "line {} has {} where the others have {}; {}", record.line, counted(record.width(), "cell"),
        columns_.size(),
        too_long ? "quote any cell that holds the separator" : "write NA for a missing value"));
  }

  const Layout& layout_;
  const ReadOptions& options_;
  IdColumn ids_;
  std::vector<NumberColumn> columns_;
  std::size_t first_numbers_;
  TimeColumn times_;
  std::vector<Record> held_;
  std::int64_t rows_ = 0;
};

}  // namespace

RawTable read_text(std::string_view text, const ReadOptions& options) {
  const Layout layout = find_layout(text, options);
  TableBuilder builder(layout, options);
  RecordReader reader(text, layout.separator);
  std::int64_t empty_above = 0;
  std::int64_t empty_within = 0;
  while (const Record* record = reader.next()) {
    if (record->is_comment || record->line < layout.first_data_line) continue;
    if (record->line == layout.first_data_line) empty_above = reader.empty_lines();
    empty_within = reader.empty_lines() - empty_above;
    builder.add(*record);
  }

  RawTable table = std::move(builder).finish();
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    RawColumn& column = table.columns[i];
    if (is_numeric(layout.kinds[i]) || layout.kinds[i] == CellKind::missing) continue;
    column.values.reset();
    if (column.problem.empty() || is_time(layout.kinds[i])) {
      column.problem = is_time(layout.kinds[i]) ? "it holds times" : "it holds text";
    }
  }
  // Without times, nothing else would show that such a line stood for a missing value.
  if (empty_within > 0 && !layout.time_column) {
    table.notes.push_back(fmt::format("Skipped {} among the data; write NA for a missing value.",
                                      counted(empty_within, "empty line")));
  }
  if (layout.header && layout.names.size() == 1 && !layout.header->is_comment &&
      may_be_a_reading(layout.names.front())) {
    table.notes.push_back(fmt::format("Line {} ({}) was taken as the header.", layout.header->line,
                                      excerpt(layout.names.front())));
  }
  if (reader.first_broken_line() > 0) {
    table.notes.push_back(fmt::format("A quoted cell on line {} runs on into the next line.",
                                      reader.first_broken_line()));
  }
  return table;
}

}  // namespace kalta::io
