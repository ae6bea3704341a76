#include "io/records.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "io/number.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

// Removes the mark of a comment, if there is one. A spreadsheet's #N/A is a value.
bool consume_comment_mark(std::string_view& line) {
  if (line.starts_with('#') && is_missing(line.substr(0, line.find_first_of(",;|\t ")))) {
    return false;
  }
  return consume(line, "#") || consume(line, "//") || consume(line, "% ") || consume(line, "```");
}

}  // namespace

std::size_t Record::width() const {
  std::size_t width = size();
  while (width > 0 && (*this)[width - 1].empty()) --width;
  return width;
}

bool Record::has_cells_of(const Record& other) const {
  for (std::size_t i = 0; i < std::max(size(), other.size()); ++i) {
    if ((*this)[i] != other[i]) return false;
  }
  return true;
}

RecordReader::RecordReader(std::string_view text, char separator, std::int64_t lines_before)
    : text_(text),
      separator_(separator),
      parser_(std::make_unique<csv_parser>()),
      line_(lines_before) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
}

RecordReader::~RecordReader() { csv_free(parser_.get()); }

const Record* RecordReader::next() {
  while (!text_.empty()) {
    std::string_view line = next_line();
    record_.line_text_ = nullptr;
    record_.unquoted_.clear();
    record_.cells_.clear();
    record_.line = line_;
    std::string_view content = trimmed(line);
    record_.is_comment = consume_comment_mark(content);
    if (record_.is_comment) {
      // A comment may hold the column names, but its quotes need not pair up.
      std::string unquoted(content);
      std::erase(unquoted, '"');
      split(unquoted);
    } else if (!split_in_place(line)) {
      split(line);
    }
    // Programs write "" for a missing value in a single column, to tell it from an empty line.
    if (record_.width() > 0 || (content == "\"\"" && record_.size() == 1)) return &record_;
    if (!record_.is_comment) ++empty_lines_;
  }
  return nullptr;
}

std::string_view RecordReader::next_line() {
  const std::string_view line(text_.begin(), std::find_if(text_.begin(), text_.end(), [](char c) {
                                return c == '\n' || c == '\r';
                              }));
  text_.remove_prefix(line.size());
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

// Most lines have no quotes, and need neither libcsv nor a copy.
bool RecordReader::split_in_place(std::string_view line) {
  if (separator_ == ' ' || line.find('"') != std::string_view::npos) return false;
  record_.line_text_ = line.data();
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find(separator_, start), line.size());
    const std::string_view cell = trimmed(line.substr(start, end - start));
    record_.cells_.push_back({static_cast<std::size_t>(cell.data() - line.data()), cell.size()});
    start = end + 1;
  }
  return true;
}

void RecordReader::split(std::string_view line) {
  if (trimmed(line).empty()) return;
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
    if (record_ended_) return;
    if (text_.empty() || length > longest_record) {
      throw InvalidArgument(fmt::format(
          "line {} opens a quote that is not closed; close or remove it", record_.line));
    }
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
  const bool ends_clock =
      separator_ == ' ' && record_.size() > 0 && is_one_of(cell, {"AM", "PM", "am", "pm"});
  if (!ends_clock) record_.cells_.push_back({record_.unquoted_.size(), 0});
  record_.cells_.back().size += cell.size();
  record_.unquoted_ += cell;
}

}  // namespace kalta::io
