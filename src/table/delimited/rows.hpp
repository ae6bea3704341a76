#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "table/delimited/layout.hpp"
#include "table/raw_table.hpp"

namespace kalta::tables {

/// The data rows of a piece of text, and a count of its other rows. The layout must outlive it.
class Rows {
 public:
  explicit Rows(const Layout& layout);

  /// Reads whole lines, up to a quote that the text leaves open. In the last piece of a file, that
  /// is an error, and the rows that do not look like data at its end are a footer. Returns the
  /// number of bytes read.
  std::size_t read(std::string_view text, std::int64_t lines_before, bool is_last);
  /// Adds the rows of the next piece, whose lines were counted from after line `lines_before`.
  void append(const Rows& later, std::int64_t lines_before);
  /// Makes room for so many rows in all. Throws InvalidArgument if they would not fit in memory.
  void reserve(double rows);

  [[nodiscard]] std::int64_t size() const { return size_; }
  /// The lines that were read.
  [[nodiscard]] std::int64_t lines() const { return lines_; }

  RawTable finish() &&;

 private:
  void add(const Record& record);
  [[nodiscard]] bool has_numbers(const Record& record) const;
  void release_held();
  void add_cells(const Record& record, std::optional<std::size_t> but = {});
  void check_width(const Record& record) const;
  void check_header(const Record& record) const;

  const Layout* layout_;
  std::vector<ColumnReader> columns_;
  std::int64_t size_ = 0;
  std::int64_t lines_ = 0;
  std::int64_t empty_lines_ = 0;
  /// Rows that do not look like data. They are a footer unless data follows them.
  std::vector<Record> held_;
  Tally comments_;
  Tally remarks_;
  Tally footer_;
  Tally broken_lines_;
};

}  // namespace kalta::tables
