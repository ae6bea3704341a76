#include "table/delimited/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "kalta/error.hpp"
#include "table/delimited/header.hpp"
#include "table/delimited/separator.hpp"
#include "table/roles/numeric_times.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using Records = std::span<const Record>;
using Kinds = std::vector<CellKind>;

// The kind of each column, by a vote of the rows that hold a number or a time.
Kinds vote_on_kinds(Records sample, bool counts_comments) {
  std::map<std::size_t, int> sizes;
  std::vector<KindVote> votes;
  for (const Record& record : sample) {
    if (record.comment_mark > 0 && !counts_comments) continue;
    if (std::ssize(record) > most_columns) {
      throw InvalidArgument(fmt::format(
          "line {} has {} cells, over the limit of {}; put each time step on a line of its own",
          record.line, record.size(), most_columns));
    }
    Kinds row;
    for (std::size_t i = 0; i < record.size(); ++i) row.push_back(kind_of(record[i]));
    if (std::ranges::none_of(row, is_typed)) continue;
    ++sizes[row.size()];
    votes.resize(std::max(votes.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) votes[i].add(record[i], row[i]);
  }
  if (sizes.empty()) return {};
  Kinds kinds(std::ranges::max_element(sizes, {}, [](auto entry) { return entry.second; })->first);
  for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = votes[i].winner();
  return kinds;
}

Kinds find_kinds(Records sample) {
  if (Kinds kinds = vote_on_kinds(sample, false); !kinds.empty() || sample.empty()) return kinds;
  // A sensor that starts late can leave the whole sample without a number.
  if (kind_of(sample.back()[0]) == CellKind::missing) return {CellKind::number};
  return vote_on_kinds(sample, true);
}

// A spreadsheet writes ######## for what its column is too narrow to show.
bool is_overflow(std::string_view cell) {
  return cell.size() > 2 && cell.find_first_not_of('#') == std::string_view::npos;
}

bool fits_despite_mark(const Record& record, const Kinds& kinds, char separator) {
  const bool is_label =
      kinds[0] == CellKind::text && (separator != ' ' || record[0].size() > record.comment_mark);
  if (record.size() != kinds.size() || !(is_label || is_overflow(record[0]))) return false;
  bool fits = kinds.size() == 1;
  for (std::size_t i = 1; i < kinds.size(); ++i) {
    if (!is_typed(kinds[i])) continue;
    const CellKind kind = kind_of(record[i]);
    if (is_time(kinds[i]) && kind == kinds[i]) return true;
    if (kind != kinds[i] && kind != CellKind::missing) return false;
    fits |= kind == kinds[i];
  }
  return fits;
}

/// Finds where the data starts.
class Preamble {
 public:
  Preamble(Records sample, const Kinds& kinds, char separator)
      : sample_(sample), kinds_(kinds), separator_(separator) {}

  [[nodiscard]] std::size_t next_data(std::size_t from) const {
    while (from < sample_.size() && !is_data(from)) ++from;
    return from;
  }

  // Settings above the header, such as a rate or a date, can look like data.
  [[nodiscard]] std::size_t first_data() const {
    std::size_t first = next_data(0);
    if (first + 1 >= sample_.size()) return first;
    if (numbers_the_columns(sample_[first], sample_[first + 1])) return next_data(first + 1);
    if (first > 0 && is_full_header(sample_[first - 1]) && is_run_of_data(first)) return first;
    std::size_t like_data = 0;
    for (std::size_t i = first; i < sample_.size() / 2 && 2 * like_data <= i + 8; ++i) {
      if (is_data(i)) ++like_data;
      if (i > first && is_full_header(sample_[i])) {
        first = next_data(i + 1);
        if (is_run_of_data(first)) break;
      }
    }
    return first;
  }

 private:
  [[nodiscard]] bool is_data(std::size_t place) const {
    const Record& record = sample_[place];
    if (record.comment_mark > 0)
      return kinds_.size() > 1 && fits_despite_mark(record, kinds_, separator_);
    const bool has_times = std::ranges::any_of(kinds_, is_time);
    bool fits = false;
    bool is_short = false;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (!is_typed(kinds_[i])) continue;
      const CellKind kind = kind_of(record[i]);
      if (is_time(kinds_[i]) && kind == kinds_[i])
        return follows_header(place) || (record.size() > 1 && !names_numbers(record));
      if (has_times) continue;
      if (kind != kinds_[i] && kind != CellKind::missing)
        return fits && follows_header(place) && is_lone_word(record, i);
      fits |= !record[i].empty() || record.size() == 1;
      is_short |= i >= record.size();
    }
    return fits && (!is_short || follows_header(place));
  }

  // A header may start with the time at which it was written.
  [[nodiscard]] bool names_numbers(const Record& record) const {
    std::set<std::string_view> words;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (is_numeric(kinds_[i]) &&
          (kind_of(record[i]) != CellKind::text || !words.insert(record[i]).second))
        return false;
    }
    return words.size() > 1;
  }

  // Whether cell `i` is a word such as ERR in a row of numbers.
  [[nodiscard]] bool is_lone_word(const Record& record, std::size_t i) const {
    for (std::size_t k = i + 1; k < kinds_.size(); ++k) {
      if (is_numeric(kinds_[k]) && kind_of(record[k]) == CellKind::text) return false;
    }
    return true;
  }

  [[nodiscard]] bool follows_header(std::size_t place) const {
    return place > 0 && is_full_header(sample_[place - 1]);
  }

  // Settings come a few at a time, and a table's rows go on.
  [[nodiscard]] bool is_run_of_data(std::size_t first) const {
    constexpr std::size_t longest_run_of_settings = 6;
    std::size_t misfits = 0;
    for (std::size_t i = first; i < std::min(first + longest_run_of_settings, sample_.size()); ++i)
      misfits += is_data(i) ? 0 : 1;
    return misfits <= 1;
  }

  // Whether it has a word over each column of numbers or times, and not the same one throughout.
  [[nodiscard]] bool is_full_header(const Record& record) const {
    std::set<std::string_view> words;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (!is_typed(kinds_[i])) continue;
      const bool is_unnamed_index = i == 0 && record[i].empty();
      if (kind_of(record[i]) != CellKind::text && !is_unnamed_index) return false;
      words.insert(record[i]);
    }
    const bool differ = words.size() > 1 || std::ranges::count_if(kinds_, is_typed) == 1;
    return record.comment_mark == 0 && kinds_.size() > 1 && record.width() > 1 && differ;
  }

  // pandas numbers the columns that have no names: ",0,1" with its index, and "0,1" without.
  static bool numbers_the_columns(const Record& record, const Record& next) {
    const std::size_t skipped = record[0].empty() ? 1 : 0;
    for (std::size_t i = skipped; i < record.size(); ++i) {
      if (record[i] != std::to_string(i - skipped)) return false;
    }
    return record.size() > 1 && (skipped == 1 || next[0].find('.') != std::string_view::npos);
  }

  Records sample_;
  const Kinds& kinds_;
  char separator_;
};

// The number that all cells of a row hold, if they hold the same one.
std::optional<double> sole_number(const Record& record) {
  for (std::size_t i = 1; i < record.width(); ++i) {
    if (record[i] != record[0]) return std::nullopt;
  }
  const auto number = parse_number(record[0]);
  return number ? std::optional(number->value) : std::nullopt;
}

std::optional<StartAndRate> find_start_and_rate(Records sample) {
  if (sample.size() < 4) return std::nullopt;
  const auto start = sole_number(sample[0]);
  const auto rate = sole_number(sample[1]);
  if (!start || !rate || !is_recent_epoch(*start) || *start > 1e10 ||
      !(*rate >= 1e-3 && *rate <= 1e6))
    return std::nullopt;
  const auto is_as_large = [&](const Record& record) {
    const auto number = parse_number(record[0]);
    return number && std::abs(number->value) > *start / 100;
  };
  if (std::ranges::any_of(sample.subspan(2), is_as_large)) return std::nullopt;
  return StartAndRate{*start, *rate};
}

[[noreturn]] void refuse_for_want_of_data(std::string_view text, Records sample) {
  // A fault in the first rows says more than their absence.
  RecordReader reader(text, no_separator);
  for (std::size_t i = 0; i <= sample.size(); ++i) {
    if (reader.next() == nullptr) reader.require_end();
  }
  if (sample.empty()) throw InvalidArgument("the file is empty");
  const Record& last = sample.back();
  if (sample.size() == 1) {
    throw InvalidArgument(fmt::format("there are no data rows, only {}", excerpt(last[0])));
  }
  throw InvalidArgument(fmt::format("there is no column of numbers: line {} holds the text {}",
                                    last.line, excerpt(last[0])));
}

// The first byte of a line.
std::size_t offset_of_line(std::string_view text, std::int64_t line) {
  if (line < 0)
    throw InvalidArgument(fmt::format("--header-row is {}; use a line from 1, or 0", line));
  std::size_t offset = 0;
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (std::int64_t i = 1; i < line; ++i) {
    offset = text.find(ending, offset) + 1;
    if (offset == 0 || offset == text.size())
      throw InvalidArgument(
          fmt::format("--header-row is {}; use one of the first {} lines", line, i));
  }
  return offset;
}

std::string name_of_separator(char separator) {
  if (separator == no_separator) return "none";
  return separator == '\t' ? "tab" : separator == ' ' ? "space" : excerpt({&separator, 1});
}

void plan_columns(Layout& layout, Header header, Kinds kinds, const ReadOptions& options) {
  const std::size_t count = std::max(header.names.size(), kinds.size());
  if (std::cmp_greater(count, most_columns))
    throw InvalidArgument(
        fmt::format("the header has {} cells, over the limit of {}", count, most_columns));
  const auto is_filled = [](CellKind kind) { return kind != CellKind::missing; };
  const std::size_t first_filled = std::ranges::find_if(kinds, is_filled) - kinds.begin();
  const std::size_t end_of_filled =
      count > kinds.size() ? kinds.rend() - std::find_if(kinds.rbegin(), kinds.rend(), is_filled)
                           : count;
  header.names.resize(count);
  header.units.resize(count);
  kinds.resize(count, CellKind::missing);
  for (std::size_t i = 0; i < count; ++i) {
    layout.columns.push_back(
        {header.names[i], header.units[i], kinds[i], may_hold_ids(header.names[i], i, options),
         options.decimal, layout.separator, Unit::line, i < first_filled || i >= end_of_filled});
    if (!layout.first_numbers && is_numeric(kinds[i])) layout.first_numbers = i;
  }
}

// Other columns of times may be empty in most rows.
std::optional<std::size_t> fullest_times(Records data, const Kinds& kinds) {
  std::optional<std::size_t> fullest;
  std::int64_t most = std::ssize(data) / 2 - 1;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (!is_time(kinds[i])) continue;
    const auto count = std::ranges::count_if(
        data, [&](const Record& record) { return kind_of(record[i]) == kinds[i]; });
    if (count <= most) continue;
    fullest = i;
    most = count;
  }
  return fullest;
}

void note_preamble(Layout& layout, Records above, const Header& header, std::int64_t skipped) {
  Tally unused{skipped, 1};
  for (const Record& record : above) {
    if (record.line != header.line) unused.add(record.first_text(), record.line);
  }
  if (layout.start_and_rate) {
    layout.notes.push_back(
        fmt::format("Lines {} and {} were taken as the start, in seconds since 1970, and a rate of "
                    "{} a second; "
                    "--header-row 0 makes them data.",
                    above[0].line, above[1].line, layout.start_and_rate->samples_a_second));
  } else if (unused.count > 0) {
    layout.notes.push_back(
        fmt::format("Left out {} above the data, from line {}{}.", counted(unused.count, "line"),
                    unused.line, unused.text.empty() ? "" : " (" + excerpt(unused.text) + ")"));
  }
  if (header.line && layout.columns.size() == 1) {
    const std::string& name = layout.columns.front().name;
    const bool may_be_a_reading =
        std::ranges::any_of(name, is_digit) || std::ranges::none_of(name, is_letter);
    if (may_be_a_reading)
      layout.notes.push_back(
          fmt::format("Line {} ({}) was taken as the header.", *header.line, excerpt(name)));
  }
  layout.guesses = {
      {"separator", name_of_separator(layout.separator), "--separator"},
      {"header", header.line ? place(Unit::line, *header.line) : "none", "--header-row"},
      {"first data", place(Unit::line, layout.lines_above + 1), "--header-row"}};
}

}  // namespace

bool Layout::is_data_despite_mark(const Record& record) const {
  Kinds kinds;
  for (const ColumnPlan& column : columns) kinds.push_back(column.kind);
  return fits_despite_mark(record, kinds, separator);
}

bool Layout::repeats_header(const Record& record) const {
  return std::ranges::find(header_rows, record.cells(separator)) != header_rows.end();
}

Layout find_layout(std::string_view text, const ReadOptions& options) {
  const std::int64_t header_line = options.header_row.value_or(0);
  const std::size_t start = offset_of_line(text, header_line);
  const std::int64_t skipped = std::max<std::int64_t>(header_line - 1, 0);
  text.remove_prefix(start);

  Layout layout{.separator = find_separator(text, options)};
  const std::vector<Record> records = sample_records(text, layout.separator, skipped);
  const Records sample = records;
  Kinds kinds = find_kinds(sample.subspan(header_line > 0 && !sample.empty() ? 1 : 0));
  if (kinds.empty()) refuse_for_want_of_data(text, sample);
  const Preamble preamble(sample, kinds, layout.separator);
  if (!options.header_row) layout.start_and_rate = find_start_and_rate(sample);
  const std::size_t first = layout.start_and_rate ? 2
                            : options.header_row  ? preamble.next_data(header_line > 0 ? 1 : 0)
                                                  : preamble.first_data();
  if (first == sample.size()) refuse_for_want_of_data(text, sample);

  // The settings above may have had a say in a column that the data leaves empty.
  const Records above = sample.first(first);
  const Records data = sample.subspan(first);
  if (Kinds own = find_kinds(data); own.size() == kinds.size()) kinds = std::move(own);
  layout.lines_above = data.front().line - 1;
  layout.offset = start + data.front().offset;
  layout.first_times = fullest_times(data, kinds);

  Header header;
  if (options.header_row != 0 && !layout.start_and_rate)
    header = find_header(above, data.front(), kinds, layout.separator, header_line > 0);
  plan_columns(layout, header, kinds, options);
  note_preamble(layout, above, header, skipped);
  layout.header_rows = std::move(header.rows);
  return layout;
}

}  // namespace kalta::tables
