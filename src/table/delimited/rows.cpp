#include "table/delimited/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

constexpr std::size_t longest_footer = 20;

bool names_a_total(std::string_view cell) {
  return !cell.empty() && is_letter(cell.front()) &&
         is_one_of(lowercase(cell.substr(0, cell.find(':'))),
                   {"total", "totals", "subtotal", "grand total", "sum", "average", "mean"});
}

void share_decimal_mark(std::vector<ColumnReader>& columns) {
  std::set<char> marks;
  for (ColumnReader& column : columns) {
    if (column.numbers() != nullptr && column.numbers()->decimal() != 0)
      marks.insert(column.numbers()->decimal());
  }
  for (ColumnReader& column : columns) {
    if (column.numbers() != nullptr && marks.size() == 1)
      column.numbers()->assume_decimal(*marks.begin());
  }
}

}  // namespace

Rows::Rows(const Layout& layout) : layout_(&layout) {
  for (const ColumnPlan& plan : layout.columns) columns_.emplace_back(plan);
}

std::size_t Rows::read(std::string_view text, std::int64_t lines_before, bool is_last) {
  RecordReader reader(text, layout_->separator, lines_before);
  std::int64_t empty_lines = 0;
  while (const Record* record = reader.next()) {
    add(*record);
    if (held_.empty()) empty_lines = reader.empty_lines();
  }
  if (is_last) {
    reader.require_end();
    for (const Record& record : std::exchange(held_, {}))
      footer_.add(record.first_text(), record.line);
  }
  release_held();
  empty_lines_ = is_last ? empty_lines : reader.empty_lines();
  lines_ = reader.lines() - lines_before;
  if (reader.first_broken_line() > 0) broken_lines_.add({}, reader.first_broken_line());
  return reader.offset();
}

void Rows::add(const Record& record) {
  if (record.comment_mark > 0 && !layout_->is_data_despite_mark(record))
    return comments_.add(record.first_text(), record.line);
  const std::optional<std::size_t> times = layout_->first_times;
  if (times && held_.empty() && columns_[*times].add_if_time(record[*times], record.line))
    return add_cells(record, times);
  if (times ? kind_of(record[*times]) == layout_->columns[*times].kind : has_numbers(record)) {
    release_held();
    return add_cells(record);
  }
  if (layout_->repeats_header(record)) return;
  held_.push_back(record);
  if (held_.size() > longest_footer) release_held();
}

bool Rows::has_numbers(const Record& record) const {
  if (names_a_total(record[0])) return false;
  if (!layout_->first_numbers) return true;
  const std::string_view cell = record[*layout_->first_numbers];
  if (cell.empty()) return record.size() == columns_.size() && record.width() != 1;
  if (is_digit(cell.front()) && is_digit(cell.back())) return true;
  const CellKind kind = kind_of(cell);
  return kind == CellKind::missing || kind == layout_->columns[*layout_->first_numbers].kind;
}

// A row with the table's shape is data, though it lacks its time or a number.
void Rows::release_held() {
  for (const Record& record : held_) {
    check_header(record);
    bool has_shape =
        columns_.size() == 1 || (record.width() > 1 && record.size() + 1 >= columns_.size());
    if (layout_->first_times) {
      has_shape = has_shape && has_numbers(record) && record.size() <= columns_.size();
    } else if (layout_->separator == ' ') {
      has_shape = record.size() == columns_.size();
    }
    const bool is_total = layout_->columns[0].kind != CellKind::text && names_a_total(record[0]);
    if (has_shape && !is_total) {
      add_cells(record);
    } else {
      remarks_.add(record.first_text(), record.line);
    }
  }
  held_.clear();
}

void Rows::add_cells(const Record& record, std::optional<std::size_t> but) {
  if (record.size() != columns_.size()) check_width(record);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (i != but) columns_[i].add(record[i], record.line);
  }
  ++size_;
}

// Extra cells are harmless after a label, and missing ones wherever separators keep the place.
void Rows::check_width(const Record& record) const {
  const bool ends_in_label = layout_->columns.back().kind == CellKind::text;
  const bool too_long = record.width() > columns_.size() && !ends_in_label;
  const bool too_short =
      layout_->separator == ' ' && record.size() + (ends_in_label ? 1 : 0) < columns_.size();
  if (!too_long && !too_short) return;
  throw InvalidArgument(fmt::format(
      "line {} has {} where the others have {}; {}", record.line, counted(record.width(), "cell"),
      columns_.size(),
      too_long ? "quote any cell that holds the separator" : "write NA for a missing value"));
}

// The rows below another header would go into the wrong columns.
void Rows::check_header(const Record& record) const {
  std::size_t names = 0;
  for (std::size_t i = 0; i < record.size(); ++i) {
    const std::string_view cell = record[i];
    if (cell.empty()) continue;
    if (kind_of(cell) != CellKind::text) return;
    if (names == 0 && std::ranges::count(layout_->columns, cell, &ColumnPlan::name) > 0) ++names;
  }
  if (names == 0 || record.width() < 2) return;
  throw InvalidArgument(fmt::format(
      "line {} starts another table, with other columns; put each table in a file of its own",
      record.line));
}

void Rows::append(const Rows& later, std::int64_t lines_before) {
  for (std::size_t i = 0; i < columns_.size(); ++i)
    columns_[i].append(later.columns_[i], lines_before);
  size_ += later.size_;
  lines_ += later.lines_;
  empty_lines_ += later.empty_lines_;
  for (const auto tally : {&Rows::comments_, &Rows::remarks_, &Rows::footer_, &Rows::broken_lines_})
    (this->*tally).append(later.*tally, lines_before);
}

void Rows::reserve(double rows) {
  double bytes = 0;
  for (const ColumnReader& column : columns_) bytes += column.bytes_a_row() * rows;
  runtime::require_host_memory("reading", 1.5 * bytes, "split the file");
  for (ColumnReader& column : columns_) column.reserve(static_cast<std::int64_t>(rows));
}

RawTable Rows::finish() && {
  RawTable table{
      .rows = size_, .is_written = true, .notes = layout_->notes, .guesses = layout_->guesses};
  share_decimal_mark(columns_);
  for (ColumnReader& column : columns_) table.columns.push_back(std::move(column).finish());
  const auto note = [&](const Tally& rows, std::string_view noun, std::string_view where) {
    if (rows.count == 0) return;
    table.notes.push_back(fmt::format("Left out {} {}, from line {} ({}).",
                                      counted(rows.count, noun), where, rows.line,
                                      excerpt(rows.text)));
  };
  note(comments_, "comment", "among the data");
  note(remarks_, "row", "of another shape than the data");
  note(footer_, "row", "below the data");
  // Without times, nothing else would show that such a line stood for a missing value.
  if (empty_lines_ > 0 && !layout_->first_times) {
    table.notes.push_back(fmt::format("Skipped {} among the data; write NA for a missing value.",
                                      counted(empty_lines_, "empty line")));
  }
  if (broken_lines_.count > 0) {
    table.notes.push_back(
        fmt::format("A quoted cell on line {} runs on into the next line.", broken_lines_.line));
  }
  return table;
}

}  // namespace kalta::tables
