#include "table/delimited/records.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "kalta/error.hpp"
#include "table/cells/number.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

// A spreadsheet's #N/A is a value.
std::size_t comment_mark_of(std::string_view line) {
  if (line.empty() || is_digit(line.front())) return 0;
  if (line.starts_with('#'))
    return is_missing(line.substr(0, line.find_first_of(",;|\t "))) ? 0 : 1;
  if (line.starts_with("% ")) return 1;
  return line.starts_with("//") ? 2 : line.starts_with("```") ? 3 : 0;
}

bool is_half_of_day(std::string_view cell) { return is_one_of(cell, {"AM", "PM", "am", "pm"}); }

[[noreturn]] void refuse_open_quote(std::int64_t line) {
  throw InvalidArgument(
      fmt::format("line {} opens a quote that is not closed; close or remove it", line));
}

}  // namespace

std::size_t Record::width() const {
  std::size_t width = size();
  while (width > 0 && cells_[width - 1].size == 0) --width;
  return width;
}

std::vector<std::string> Record::cells(char separator) const {
  std::vector<std::string> cells;
  for (std::size_t i = 0, end = width(); i < end; ++i) {
    const std::string_view cell = (*this)[i];
    if (i > 0 || comment_mark == 0) {
      cells.emplace_back(cell);
    } else if (separator != ' ' || cell.size() > comment_mark) {
      cells.emplace_back(trimmed(cell.substr(std::min(comment_mark, cell.size()))));
    }
  }
  return cells;
}

std::string_view Record::first_text() const {
  std::size_t i = 0;
  while (i < size() && cells_[i].size == 0) ++i;
  return (*this)[i];
}

RecordReader::RecordReader(std::string_view text, char separator, std::int64_t lines_before)
    : text_(text),
      size_(text.size()),
      separator_(separator),
      has_returns_(text.find('\r') != std::string_view::npos),
      has_quotes_(text.find('"') != std::string_view::npos),
      parser_(std::make_unique<csv_parser>()),
      line_(lines_before) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
}

RecordReader::~RecordReader() { csv_free(parser_.get()); }

const Record* RecordReader::next() {
  while (!text_.empty()) {
    const std::string_view rest = text_;
    record_.offset = offset();
    const std::string_view line = next_line();
    const std::string_view content = trimmed(line);
    record_.line = line_;
    record_.comment_mark = comment_mark_of(content);
    if (!split_in_place(separator_ == ' ' ? content : line)) {
      // The quotes of a comment need not pair up.
      std::string text(line);
      if (record_.comment_mark > 0) std::erase(text, '"');
      if (!split(text)) {
        text_ = rest;
        line_ = record_.line - 1;
        return nullptr;
      }
    }
    // Programs write "" for a missing value in a single column, to tell it from an empty line.
    if (record_.width() > 0 || (content == "\"\"" && record_.size() == 1)) return &record_;
    ++empty_lines_;
  }
  return nullptr;
}

void RecordReader::require_end() const {
  if (!text_.empty()) refuse_open_quote(line_ + 1);
}

std::string_view RecordReader::next_line() {
  // Looking no further than a short line reaches keeps a file without line feeds linear.
  constexpr std::size_t stride = 512;
  std::size_t length = 0;
  for (std::size_t found = stride; found == stride; length += found) {
    const std::string_view ahead = text_.substr(length, stride);
    found = std::min(ahead.find('\n'), ahead.size());
    if (has_returns_) found = std::min(found, ahead.substr(0, found).find('\r'));
  }
  const std::string_view line = text_.substr(0, length);
  text_.remove_prefix(length);
  // Python's csv module, used carelessly on Windows, ends lines with two returns.
  if (!consume(text_, "\n") && !consume(text_, "\r\n") && !consume(text_, "\r\r\n")) {
    consume(text_, "\r");
  }
  ++line_;
  if (line.size() > longest_record) {
    throw InvalidArgument(
        fmt::format("line {} is over 1 MiB long; put each time step on a line of its own", line_));
  }
  return line;
}

// Most lines have no quotes, or only a pair around a whole cell, and need neither libcsv nor a
// copy.
bool RecordReader::split_in_place(std::string_view line) {
  record_.line_text_ = line.data();
  record_.cells_.clear();
  const bool is_spaced = separator_ == ' ';
  for (std::size_t start = 0; start <= line.size();) {
    std::size_t end = std::min(line.find(separator_, start), line.size());
    if (is_spaced) end = std::min(end, line.substr(0, end).find('\t', start));
    std::string_view cell = trimmed(line.substr(start, end - start));
    start = end + 1;
    if (has_quotes_ && cell.starts_with('"')) {
      if (cell.find('"', 1) != cell.size() - 1) return false;
      cell = trimmed(cell.substr(1, cell.size() - 2));
    } else if (cell.size() > 1 && cell.front() == '\'' && cell.back() == '\'') {
      cell = cell.substr(1, cell.size() - 2);
    }
    const auto place = static_cast<std::size_t>(cell.data() - line.data());
    if (is_spaced && cell.empty()) continue;
    if (is_spaced && record_.size() > 0 && is_half_of_day(cell)) {
      record_.cells_.back().size = place + cell.size() - record_.cells_.back().start;
    } else {
      record_.cells_.push_back({place, cell.size()});
    }
  }
  return true;
}

// Returns false if the text ends within a quote.
bool RecordReader::split(std::string_view line) {
  record_.line_text_ = nullptr;
  record_.unquoted_.clear();
  record_.cells_.clear();
  record_ended_ = false;
  for (std::size_t length = line.size();; length += line.size() + 1) {
    if (separator_ == ' ') {
      std::string spaced(trimmed(line));
      std::replace(spaced.begin(), spaced.end(), '\t', ' ');
      feed(spaced);
    } else {
      feed(line);
    }
    feed("\n");
    if (record_ended_) return true;
    if (length > longest_record) refuse_open_quote(record_.line);
    if (text_.empty()) return false;
    if (first_broken_line_ == 0) first_broken_line_ = record_.line;
    line = next_line();
  }
}

void RecordReader::feed(std::string_view bytes) {
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<RecordReader*>(self)->add_cell({static_cast<const char*>(cell), size});
  };
  const auto on_end = [](int /*terminator*/, void* self) {
    static_cast<RecordReader*>(self)->record_ended_ = true;
  };
  // Outside its strict mode, libcsv fails only for want of memory.
  if (csv_parse(parser_.get(), bytes.data(), bytes.size(), on_cell, on_end, this) != bytes.size()) {
    throw std::bad_alloc();
  }
}

void RecordReader::add_cell(std::string_view cell) {
  cell = trimmed(cell);
  if (separator_ == ' ' && cell.empty()) return;
  const bool ends_clock = separator_ == ' ' && record_.size() > 0 && is_half_of_day(cell);
  if (!ends_clock) record_.cells_.push_back({record_.unquoted_.size(), 0});
  record_.cells_.back().size += cell.size();
  record_.unquoted_ += cell;
}

}  // namespace kalta::tables
