#include "io/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/column_names.hpp"
#include "io/raw_table.hpp"
#include "io/separator.hpp"
#include "io/text.hpp"
#include "io/timestamp.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

using Records = std::vector<Record>;
using Kinds = std::vector<CellKind>;

// How far below something that looks like data a header may still come.
constexpr std::size_t longest_preamble = 40;

template <class Key>
Key most_common(const std::map<Key, int>& counts, Key otherwise) {
  const auto found = std::max_element(counts.begin(), counts.end(),
                                      [](auto a, auto b) { return a.second < b.second; });
  return found == counts.end() ? otherwise : found->first;
}

bool is_typed(CellKind kind) { return is_numeric(kind) || is_time(kind); }

// The kind of each column, by a vote of the rows that hold a number or a time.
Kinds find_kinds(const Records& sample) {
  std::map<std::size_t, int> sizes;
  std::vector<std::map<CellKind, int>> votes;
  for (const Record& record : sample) {
    if (record.is_comment) continue;
    if (std::ssize(record) > most_columns) {
      throw InvalidArgument(fmt::format(
          "line {} has {} cells, over the limit of {}; put each time step on a line of its own",
          record.line, record.size(), most_columns));
    }
    Kinds row;
    for (std::size_t i = 0; i < record.size(); ++i) row.push_back(kind_of(record[i]));
    if (std::none_of(row.begin(), row.end(), is_typed)) continue;
    ++sizes[row.size()];
    votes.resize(std::max(votes.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i] != CellKind::missing) ++votes[i][row[i]];
    }
  }
  // A sensor that starts late can leave the whole sample without a number.
  if (sizes.empty() && !sample.empty() && kind_of(sample.back()[0]) == CellKind::missing) {
    return {CellKind::number};
  }
  Kinds kinds(most_common<std::size_t>(sizes, 0));
  for (std::size_t i = 0; i < kinds.size(); ++i)
    kinds[i] = most_common(votes[i], CellKind::missing);
  return kinds;
}

bool is_data(const Record& record, const Kinds& kinds) {
  if (record.is_comment) return false;
  const bool has_times = std::any_of(kinds.begin(), kinds.end(), is_time);
  bool fits = false;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (!is_typed(kinds[i])) continue;
    const CellKind kind = kind_of(record[i]);
    if (is_time(kinds[i]) && kind == kinds[i]) return true;
    if (has_times) continue;
    if (kind != kinds[i] && kind != CellKind::missing) return false;
    fits |= !record[i].empty() || record.size() == 1;
  }
  return fits;
}

// Whether it has a different word over each column of numbers or times.
bool is_full_header(const Record& record, const Kinds& kinds) {
  std::set<std::string_view> words;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (is_typed(kinds[i]) && kind_of(record[i]) != CellKind::text) return false;
    words.insert(record[i]);
  }
  return !record.is_comment && kinds.size() > 1 && record.width() > 1 && words.size() > 1;
}

// pandas numbers the columns that have no names: ",0,1" with its index, and "0,1" without.
bool numbers_the_columns(const Record& record, const Record& next) {
  const std::size_t skipped = record[0].empty() ? 1 : 0;
  for (std::size_t i = skipped; i < record.size(); ++i) {
    if (record[i] != std::to_string(i - skipped)) return false;
  }
  return record.size() > 1 && (skipped == 1 || next[0].find('.') != std::string_view::npos);
}

std::size_t find_first_data(const Records& sample, const Kinds& kinds) {
  const auto next_data = [&](std::size_t from) {
    while (from < sample.size() && !is_data(sample[from], kinds)) ++from;
    return from;
  };
  const std::size_t first = next_data(0);
  if (first + 1 >= sample.size()) return first;
  if (numbers_the_columns(sample[first], sample[first + 1])) return next_data(first + 1);
  if (first > 0 && is_full_header(sample[first - 1], kinds)) return first;
  // Details above the header, such as a rate or a date, can look like data.
  for (std::size_t i = first + 1; i < std::min(first + longest_preamble, sample.size() / 2); ++i) {
    if (is_full_header(sample[i], kinds)) return next_data(i);
  }
  return first;
}

// Ranks the rows above the data, to tell the names from a title, group names or units.
int header_merit(const Record& record, std::size_t columns) {
  int merit = 0;
  for (std::size_t i = 0; i < std::min(record.size(), columns); ++i) {
    const std::string_view cell = record[i];
    if (cell.empty()) continue;
    const bool like_unit = cell.size() <= 3 || cell.front() == '(' || cell.front() == '[';
    merit += 2 + (like_unit ? 0 : 1) + (names_time(cell) ? 2 : 0);
  }
  return merit;
}

std::optional<Record> find_header(const Records& sample, std::size_t first, std::size_t columns) {
  constexpr std::size_t most_header_rows = 3;
  const Record* best = nullptr;
  for (std::size_t i = first; i-- > first - std::min(first, most_header_rows);) {
    const Record& record = sample[i];
    if (record.is_comment && (best != nullptr || record.size() != columns)) continue;
    if (record.size() == 1 && columns > 1) continue;
    if (best != nullptr && record.line + 1 != sample[i + 1].line) break;
    if (best == nullptr || best->is_comment ||
        (record.size() == best->size() && columns > 1 &&
         header_merit(record, columns) > header_merit(*best, columns))) {
      best = &record;
    }
  }
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

void name_columns(Layout& layout, const Record& first_data) {
  std::vector<std::string>& names = layout.names;
  Kinds& kinds = layout.kinds;
  for (std::size_t i = 0; layout.header && i < layout.header->size(); ++i) {
    names.emplace_back((*layout.header)[i]);
  }
  std::size_t width = kinds.size();
  while (width > 0 && kinds[width - 1] == CellKind::missing) --width;

  if (layout.header && names.size() + 1 == width) {
    const auto clock = std::find(kinds.begin(), kinds.end(), CellKind::clock) - kinds.begin();
    if (layout.separator == ' ' && clock > 0 && clock < std::ssize(kinds)) {
      names.emplace(names.begin() + clock);  // One name covers a date and its time of day.
    } else if (first_data[0] == "1" && layout.separator != ',') {
      names.emplace(names.begin());  // R leaves its row numbers without a name.
    }
  }
  if (layout.separator == ' ' && names.size() != kinds.size()) names.clear();
  if (!names.empty() && names.size() < width && kinds[width - 1] != CellKind::text) {
    throw InvalidArgument(fmt::format(
        "line {} names {} but the rows have {}; quote any number that holds the separator",
        layout.header->line, counted(std::ssize(names), "column"), counted(width, "cell")));
  }
  const std::size_t columns = std::max(names.size(), kinds.size());
  names.resize(columns);
  kinds.resize(columns, CellKind::missing);
}

void find_time_columns(Layout& layout, const Records& data, const ReadOptions& options) {
  const Kinds& kinds = layout.kinds;
  const auto first_of = [&](CellKind kind) -> std::optional<std::size_t> {
    std::optional<std::size_t> found;
    for (std::size_t i = kinds.size(); i-- > 0;) {
      const bool outranks =
          !found || names_time(layout.names[i]) || !names_time(layout.names[*found]);
      if (kinds[i] == kind && outranks) found = i;
    }
    return found;
  };
  const auto date = first_of(CellKind::date);
  const auto clock = first_of(CellKind::clock);
  layout.time_column = date ? date : clock;
  if (options.time_column) {
    const std::size_t chosen = find_column(layout.names, *options.time_column);
    layout.time_column = is_time(kinds[chosen]) ? std::optional(chosen) : std::nullopt;
  }
  if (!layout.time_column || kinds[*layout.time_column] != CellKind::date) return;
  const auto has_clock = [&](const Record& record) {
    const auto stamp = parse_timestamp(record[*layout.time_column]);
    return stamp && stamp->clock.value_or(0) != 0;
  };
  if (std::none_of(data.begin(), data.end(), has_clock)) layout.clock_column = clock;
}

// A column of numbers named "sensor" holds readings.
std::optional<std::size_t> find_id_column(const Layout& layout, const ReadOptions& options) {
  if (options.id_column) return find_column(layout.names, *options.id_column);
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const std::string& name = layout.names[i];
    if (names_series(name) && (layout.kinds[i] == CellKind::text || names_label(name))) return i;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_for_want_of_data(std::string_view text, const Records& sample) {
  // A fault in the first rows says more than their absence.
  RecordReader reader(text, no_separator);
  for (std::size_t i = 0; i <= sample.size(); ++i) reader.next();
  if (sample.empty()) throw InvalidArgument("the file is empty");
  const Record& last = sample.back();
  if (sample.size() == 1) {
    throw InvalidArgument(fmt::format("there are no data rows, only {}", excerpt(last[0])));
  }
  throw InvalidArgument(fmt::format("there is no column of numbers: line {} holds the text {}",
                                    last.line, excerpt(last[0])));
}

}  // namespace

std::optional<Timestamp> Layout::timestamp_of(const Record& record) const {
  if (!time_column) return std::nullopt;
  std::optional<Timestamp> stamp = parse_timestamp(record[*time_column]);
  const bool needs_date = kinds[*time_column] == CellKind::date;
  if (!stamp || stamp->date.has_value() != needs_date) return std::nullopt;
  if (!clock_column) return stamp;
  std::optional<Timestamp> clock = parse_timestamp(record[*clock_column]);
  if (clock) clock->date = stamp->date;
  return clock;
}

Layout find_layout(std::string_view text, const ReadOptions& options) {
  Layout layout{.separator = find_separator(text, options)};
  Records sample = sample_records(text, layout.separator);
  layout.kinds = find_kinds(sample);
  const std::size_t first = find_first_data(sample, layout.kinds);
  if (first == sample.size()) refuse_for_want_of_data(text, sample);

  layout.first_data_line = sample[first].line;
  layout.header = find_header(sample, first, layout.kinds.size());
  name_columns(layout, sample[first]);
  sample.erase(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(first));
  find_time_columns(layout, sample, options);
  layout.id_column = find_id_column(layout, options);
  return layout;
}

}  // namespace kalta::io
