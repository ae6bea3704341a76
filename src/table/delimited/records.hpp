#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace kalta::tables {

/// The separator of a file that has one column.
inline constexpr char no_separator = '\0';

/// The most bytes in a row.
inline constexpr std::size_t longest_record = std::size_t{1} << 20;

/// One row of delimited text, without its quotes and without the spaces around its cells. The text
/// must outlive it.
class Record {
 public:
  /// Where it starts: a line from 1, and a byte of the text.
  std::int64_t line = 0;
  std::size_t offset = 0;
  /// The length of the mark of a comment, such as #, that starts its first cell; or 0.
  std::size_t comment_mark = 0;

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// The size without any empty cells at the end.
  [[nodiscard]] std::size_t width() const;
  /// A cell past the end is empty.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    if (column >= size()) return {};
    const char* text = line_text_ != nullptr ? line_text_ : unquoted_.data();
    return {text + cells_[column].start, cells_[column].size};
  }
  /// The cells without any comment mark, and without the empty ones at the end.
  [[nodiscard]] std::vector<std::string> cells(char separator) const;
  /// The first cell that is not empty, to name the row by.
  [[nodiscard]] std::string_view first_text() const;

 private:
  friend class RecordReader;

  struct Cell {
    std::size_t start;
    std::size_t size;
  };

  /// The cells lie in the file's own text if they can, and otherwise in `unquoted_`.
  const char* line_text_ = nullptr;
  std::string unquoted_;
  std::vector<Cell> cells_;
};

/// Splits text into records, with libcsv where the quoting is not plain. Blank lines and rows of
/// bare separators are skipped.
class RecordReader {
 public:
  /// A space as the separator stands for any run of spaces and tabs.
  /// `lines_before` is for text from the middle of a file.
  RecordReader(std::string_view text, char separator, std::int64_t lines_before = 0);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader();

  /// The next record, valid until the next call. It is null at the end, and at a quote that is
  /// still open there. Throws InvalidArgument if a row is too long.
  const Record* next();

  /// The lines, and the bytes, of all that has been read.
  [[nodiscard]] std::int64_t lines() const { return line_; }
  [[nodiscard]] std::size_t offset() const { return size_ - text_.size(); }
  /// Throws InvalidArgument if the reading has stopped at an open quote.
  void require_end() const;
  /// How many empty lines have been skipped so far.
  [[nodiscard]] std::int64_t empty_lines() const { return empty_lines_; }
  /// The first line so far whose quoted cell holds a line break, or 0.
  [[nodiscard]] std::int64_t first_broken_line() const { return first_broken_line_; }

 private:
  std::string_view next_line();
  bool split_in_place(std::string_view line);
  bool split(std::string_view line);
  void feed(std::string_view bytes);
  void add_cell(std::string_view cell);

  std::string_view text_;
  std::size_t size_;
  char separator_;
  bool has_returns_;
  bool has_quotes_;
  std::unique_ptr<csv_parser> parser_;
  Record record_;
  bool record_ended_ = false;
  std::int64_t line_;
  std::int64_t empty_lines_ = 0;
  std::int64_t first_broken_line_ = 0;
};

}  // namespace kalta::tables
