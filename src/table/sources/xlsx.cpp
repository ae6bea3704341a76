#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/number.hpp"
#include "table/sources/archive.hpp"
#include "table/sources/sources.hpp"
#include "table/sources/workbook.hpp"
#include "table/sources/xml.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

/// Writes a sheet as comma-separated text with a line for each row, since people lay sheets out
/// with the same titles, units and totals as they do text.
class SheetText {
 public:
  explicit SheetText(const Workbook& workbook) : workbook_(workbook) {}

  std::string read(Bytes& bytes) && {
    parse_xml(bytes, {[&](const XmlElement& element) { start(element); },
                      [&](std::string_view name, std::string_view text) { end(name, text); }});
    check_room(size_ + static_cast<double>(width_) * lines_.size());
    std::string text;
    for (Line& line : lines_) {
      text += std::exchange(line.text, {});
      text.append(width_ - line.last_column, ',').push_back('\n');
    }
    return text;
  }

 private:
  struct Line {
    std::string text;
    std::int64_t last_column = 0;
  };

  static void check_room(double size) {
    check_size(size);
    runtime::require_host_memory("reading", 4 * size, "split the sheet");
  }

  void start(const XmlElement& element) {
    constexpr std::int64_t most_rows = std::int64_t{1} << 20;
    if (element.name == "row") {
      row_ = whole_number(element["r"]).value_or(row_ + 1);
      if (row_ < 1 || row_ > most_rows)
        throw InvalidArgument("the workbook is damaged (a row is out of range); save it again");
      column_ = -1;
    } else if (element.name == "c") {
      std::int64_t number = 0;
      for (const char c : element["r"].substr(0, 3)) {
        if (is_letter(c)) number = number * 26 + lowercase(c) - 'a' + 1;
      }
      column_ = number > 0 ? number - 1 : column_ + 1;
      type_ = element["t"];
      const auto style = static_cast<std::size_t>(whole_number(element["s"]).value_or(0));
      shown_ = style < workbook_.styles.size() ? workbook_.styles[style] : Workbook::Shown::number;
      value_.clear();
    }
  }

  void end(std::string_view name, std::string_view text) {
    if (name == "v" || name == "t") value_ += text;
    if (name != "c" || value_.empty() || row_ == 0) return;
    if (column_ >= most_columns)
      throw InvalidArgument(fmt::format(
          "the sheet has over {} columns; put each time step in a row of its own", most_columns));
    if (std::ssize(lines_) < row_) lines_.resize(row_);
    Line& line = lines_[row_ - 1];
    if (column_ < line.last_column + (line.text.empty() ? 0 : 1))
      throw InvalidArgument("the workbook is damaged (its cells are out of order); save it again");
    const std::size_t before = line.text.size();
    line.text.append(column_ - std::exchange(line.last_column, column_), ',').append(cell());
    width_ = std::max(width_, column_);
    size_ += line.text.size() - before;
    if (size_ >= 2 * checked_size_) check_room(checked_size_ = size_);
  }

  [[nodiscard]] std::string cell() const {
    if (type_ == "b") return value_ == "0" ? "0" : "1";
    if (type_ == "s") {
      const auto place = static_cast<std::size_t>(whole_number(value_).value_or(-1));
      return quoted(place < workbook_.strings.size() ? workbook_.strings[place] : "#REF!");
    }
    const std::optional<Number> number = parse_number(value_);
    if (!number || !(type_.empty() || type_ == "n")) return quoted(value_);
    if (shown_ != Workbook::Shown::number && std::abs(number->value) < 100'000)
      return time(number->value);
    // A fourth decimal leaves no doubt that the point does not mark thousands.
    return number->ambiguous ? value_ + '0' : value_;
  }

  // Days count from the end of 1899, with a 29th of February in 1900, and are good to a
  // millisecond.
  [[nodiscard]] std::string time(double days) const {
    constexpr std::int64_t milliseconds_a_day = 86'400'000;
    const std::int64_t milliseconds = std::llround(days * milliseconds_a_day);
    if (days >= 0 && days < (shown_ == Workbook::Shown::clock ? 41 : 1)) {
      return fmt::format("{:02}:{:02}:{:02}.{:03}", milliseconds / 3'600'000,
                         milliseconds / 60'000 % 60, milliseconds / 1000 % 60, milliseconds % 1000);
    }
    const std::int64_t day_of_1970 = workbook_.counts_from_1904 ? 24'107
                                     : days < 60                ? 25'568
                                                                : 25'569;
    return days < -50'000
               ? value_
               : format_date_time((milliseconds - day_of_1970 * milliseconds_a_day) * 1'000'000);
  }

  static std::string quoted(std::string_view text) {
    if (text.find_first_of("\",\r\n") == std::string_view::npos) return std::string(text);
    std::string result = "\"";
    for (const char c : text) result.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
    return result + '"';
  }

  const Workbook& workbook_;
  std::vector<Line> lines_;
  std::int64_t width_ = 0;
  double size_ = 0;
  double checked_size_ = 1 << 20;
  std::int64_t row_ = 0;
  std::int64_t column_ = -1;
  std::string type_;
  Workbook::Shown shown_ = Workbook::Shown::number;
  std::string value_;
};

const Workbook::Sheet& choose_sheet(const Workbook& workbook, const ReadOptions& options) {
  if (workbook.sheets.empty()) throw InvalidArgument("the workbook has no sheet of cells");
  if (!options.sheet) {
    // Of sheets of about one size, the first is the likeliest to be meant.
    const auto size_of = [](const Workbook::Sheet& sheet) {
      return sheet.is_hidden ? 0 : sheet.size;
    };
    const std::size_t largest = size_of(*std::ranges::max_element(workbook.sheets, {}, size_of));
    return *std::ranges::find_if(workbook.sheets, [&](const Workbook::Sheet& sheet) {
      return 2 * size_of(sheet) >= largest;
    });
  }
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : workbook.sheets) {
    if (lowercase(sheet.name) == lowercase(*options.sheet)) return sheet;
    names.push_back(sheet.name);
  }
  throw InvalidArgument(fmt::format("there is no sheet {}; the sheets are {}",
                                    excerpt(*options.sheet), excerpts(names)));
}

}  // namespace

RawTable read_xlsx(const std::string& zip, const ReadJob& job) {
  const Workbook workbook(zip);
  const Workbook::Sheet& sheet = choose_sheet(workbook, job.options);
  std::string text;
  Archive archive(zip);
  while (std::optional<Archive::Member> member = archive.next()) {
    if (member->name == sheet.path) text = SheetText(workbook).read(member->bytes);
  }
  if (text.empty())
    throw InvalidArgument(fmt::format("the sheet {} is empty", excerpt(sheet.name)));

  ReadOptions options = job.options;
  options.separator = ',';
  options.encoding.reset();
  Bytes bytes = Bytes::of_text(std::move(text));
  RawTable table = read_delimited(bytes, {options, job.execution});
  table.guesses.front() = {"sheet", excerpt(sheet.name), "--sheet"};

  std::vector<std::string> others;
  for (const Workbook::Sheet& other : workbook.sheets) {
    if (&other != &sheet && !job.options.sheet) others.push_back(other.name);
  }
  if (!others.empty()) {
    table.notes.push_back(fmt::format("Read the sheet {} and left out {}; --sheet picks another.",
                                      excerpt(sheet.name), excerpts(others)));
  }
  return table;
}

}  // namespace kalta::tables
