#include "table/delimited/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kalta/error.hpp"
#include "table/roles/column_names.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_header_rows = 8;

bool is_unit_or_type(std::string_view cell) {
  if (cell.empty()) return false;
  const std::string word = lowercase(cell);
  const bool is_compound = cell.size() <= 10 &&
                           cell.find_first_of("/%^") != std::string_view::npos &&
                           cell.find_first_of(" ([") == std::string_view::npos;
  return is_compound || cell.front() == '(' || cell.front() == '[' || cell.starts_with("°") ||
         cell.starts_with("µ") || word.starts_with("deg") ||
         word.find("yyyy") != std::string::npos || word.find("hh:mm") != std::string::npos ||
         is_one_of(word,
                   {"-",      "s",      "ms",    "us",    "ns",      "sec",     "second", "seconds",
                    "min",    "mn",     "h",     "hr",    "yr",      "mo",      "dy",     "utc",
                    "v",      "mv",     "kv",    "volt",  "volts",   "a",       "ma",     "amp",
                    "amps",   "w",      "kw",    "mw",    "wh",      "kwh",     "mwh",    "kva",
                    "kvar",   "hz",     "khz",   "rpm",   "pa",      "hpa",     "kpa",    "mpa",
                    "bar",    "mbar",   "psi",   "c",     "f",       "k",       "m",      "mm",
                    "cm",     "km",     "ft",    "in",    "g",       "kg",      "n",      "nm",
                    "kn",     "l",      "ml",    "ppm",   "ppb",     "db",      "dbm",    "lux",
                    "ohm",    "mph",    "knots", "kt",    "percent", "celsius", "kelvin", "meter",
                    "meters", "metres", "unit",  "units", "none",    "true",    "false",  "string",
                    "double", "float",  "long",  "int",   "integer", "smp",     "avg",    "tot",
                    "analog", "digital"});
}

// Names differ from each other, and are neither units nor values.
int merit_as_names(const Cells& cells, const std::vector<CellKind>& kinds) {
  std::map<std::string_view, int> counts;
  for (const std::string& cell : cells) ++counts[cell];
  int merit = 0;
  for (std::size_t i = 0; i < std::min(cells.size(), kinds.size()); ++i) {
    const std::string& cell = cells[i];
    if (cell.empty() || kinds[i] == CellKind::missing) continue;
    if (counts[cell] > 1 || is_unit_or_type(cell)) {
      merit += 1;
    } else if (is_typed(kind_of(cell))) {
      merit += all_digits(cell) && cell.size() < 3 ? 3 : 0;
    } else {
      merit += names_time(cell) ? 6 : 4;
    }
  }
  return merit;
}

// Whether a row has something to say about most columns, unlike a title or a remark.
bool spans_columns(const Record& record, const Cells& cells, std::size_t width, char separator) {
  if (record.comment_mark > 0) return cells.size() == width && !cells.back().empty();
  return width == 1 || (cells.size() > 1 && (separator != ' ' || cells.size() + 1 >= width));
}

// Names that repeat, as under the names of several devices, get the cell that tells them apart.
void qualify_repeats(Header& header) {
  const auto repeats = [](const Cells& cells, std::size_t i) {
    return !cells[i].empty() && std::ranges::count(cells, cells[i]) > 1;
  };
  for (Cells row : header.rows) {
    row.resize(header.names.size());
    if (row == header.names) continue;
    Cells longer = header.names;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i > 0 && row[i].empty()) row[i] = row[i - 1];  // A merged cell.
      if (repeats(header.names, i)) longer[i] = trimmed(row[i] + ' ' + longer[i]);
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!repeats(longer, i)) header.names[i] = longer[i];
    }
  }
}

void align_names(Header& header, const Record& first_data, const std::vector<CellKind>& kinds,
                 std::size_t width, char separator) {
  Cells& names = header.names;
  if (names.size() + 1 == width) {
    const auto clock = std::ranges::find(kinds, CellKind::clock) - kinds.begin();
    if (separator == ' ' && clock > 0 && clock < std::ssize(kinds)) {
      names.emplace(names.begin() + clock);  // One name covers a date and its time of day.
    } else if (first_data[0] == "1" && separator != ',') {
      names.emplace(names.begin());  // R leaves its row numbers without a name.
    }
  }
  if (separator == ' ' && names.size() != kinds.size()) {
    names.clear();
    header.line.reset();
  }
}

}  // namespace

Header find_header(std::span<const Record> above, const Record& first_data,
                   const std::vector<CellKind>& kinds, char separator, bool is_given) {
  std::size_t width = kinds.size();
  while (width > 1 && kinds[width - 1] == CellKind::missing) --width;

  Header header;
  const Record* best = nullptr;
  int best_merit = -1;
  for (std::size_t i = above.size();
       i-- > 0 && (is_given || above.size() - i <= most_header_rows);) {
    const Record& record = above[i];
    Cells cells = record.cells(separator);
    if (!is_given && !spans_columns(record, cells, width, separator)) {
      if (best != nullptr && best->comment_mark == 0) break;
      continue;
    }
    // Any remark may stand above a single column, and an empty line ends the titles.
    const bool is_apart = best != nullptr && (width == 1 || record.line + 1 != above[i + 1].line);
    if (!is_given && is_apart && best->comment_mark == 0 &&
        !std::ranges::all_of(header.names, is_unit_or_type))
      break;
    const bool is_remark = best != nullptr && record.comment_mark > 0 && best->comment_mark == 0 &&
                           best_merit > 2 * std::ssize(kinds);
    const int merit = merit_as_names(cells, kinds);
    const bool displaces_comment = best != nullptr && best->comment_mark > 0 &&
                                   record.comment_mark == 0 && merit >= best_merit;
    if (is_given ? i == 0 : !is_remark && (merit > best_merit || displaces_comment)) {
      best = &record;
      best_merit = merit;
      header.names = cells;
    }
    header.rows.insert(header.rows.begin(), std::move(cells));
  }
  if (best == nullptr) return header;

  header.line = best->line;
  align_names(header, first_data, kinds, width, separator);
  if (header.line && std::max(best->size(), header.names.size()) < width &&
      kinds[width - 1] != CellKind::text) {
    throw InvalidArgument(fmt::format(
        "line {} names {} but the rows have {}; quote any number that holds the separator, or set "
        "--header-row",
        best->line, counted(std::ssize(header.names), "column"), counted(width, "cell")));
  }
  qualify_repeats(header);
  header.units.resize(header.names.size());
  for (const Cells& row : header.rows) {
    for (std::size_t i = 0; i < std::min(row.size(), header.units.size()); ++i) {
      if (row[i] != header.names[i] && header.units[i].empty() && is_unit_or_type(row[i]))
        header.units[i] = row[i];
    }
  }
  return header;
}

}  // namespace kalta::tables
