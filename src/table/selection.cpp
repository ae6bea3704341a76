#include "table/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kalta/error.hpp"
#include "kalta/selection.hpp"
#include "table/cells/number.hpp"
#include "table/cells/time_column.hpp"
#include "table/grid.hpp"
#include "table/sources/npy_format.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

template <class T>
std::vector<T> taken(const std::vector<T>& values, std::span<const std::int64_t> rows) {
  if (values.empty()) return {};
  std::vector<T> kept;
  kept.reserve(rows.size());
  for (const std::int64_t row : rows) kept.push_back(values[row]);
  return kept;
}

/// One end of a range of time.
class Bound {
 public:
  Bound(const Table& table, const std::string& text, bool is_end, std::string_view name,
        std::optional<DateOrder> date_order)
      : table_(table) {
    const std::string option = fmt::format("{} {}", name, excerpt(text));
    const std::optional<Number> number = parse_number(text);
    const bool is_bare = number && number->unit.empty();
    if (!table.steps.empty()) {
      if (!is_bare)
        throw InvalidArgument(option +
                              ", but the rows have step numbers and no times; use a number");
      value_ = number->value;
    } else if (table.times.nanoseconds.empty()) {
      throw InvalidArgument(option +
                            ", but the rows have no times; name their column with --time-column");
    } else if (!read_timestamp(text, is_end, date_order, option)) {
      if (table.times.has_dates || !number) {
        throw InvalidArgument(fmt::format(
            "{}; use a time such as {}", option,
            table.times.has_dates ? "2024-01-31 or 2024-01-31T08:00" : "90s or 08:00:00"));
      }
      const double unit = is_bare ? 1 : parse_duration("1" + std::string(number->unit)).count();
      value_ = std::round(number->value * unit * 1e9);
    }
  }

  /// Negative for a row before it, and positive for one after.
  [[nodiscard]] long double compare(std::int64_t row) const {
    if (!table_.steps.empty()) return table_.steps[row] - value_;
    return (has_zone_ ? table_.times.nanoseconds[row] : local_time(table_.times, row)) - value_;
  }

 private:
  bool read_timestamp(const std::string& text, bool is_end, std::optional<DateOrder> date_order,
                      const std::string& option) {
    TimeColumn column(table_.times.has_dates, Unit::row);
    const bool is_year = table_.times.has_dates && text.size() == 4 && all_digits(text);
    const std::optional<Timestamp> stamp = column.parse(is_year ? text + "-01" : text);
    if (!stamp) return false;
    column.add(stamp, text, 0);
    if (column.needs_order() && !date_order && !column.proven_order())
      throw InvalidArgument(option +
                            ", which can be read in more than one order; write it as 2024-01-31");
    std::vector<std::string> notes;
    const std::int64_t time = std::move(column).finish(date_order, notes).nanoseconds.front();
    if (time == no_time) return false;
    has_zone_ = stamp->utc_offset != Timeline::no_zone;
    value_ = time;
    if (is_end && !stamp->clock)
      value_ += days_covered(*stamp->date, is_year, text.size() == 7) * nanoseconds_per_day - 1;
    return true;
  }

  static std::int64_t days_covered(const WrittenDate& date, bool is_year, bool is_month) {
    if (is_year) return ordinal_date(date.fields[0], 366) ? 366 : 365;
    int days = is_month ? 31 : 1;
    while (days > 28 && !midnight(date.fields[0], date.fields[1], days)) --days;
    return days;
  }

  const Table& table_;
  long double value_ = 0;
  bool has_zone_ = false;
};

InvalidArgument empty_range(const Table& table, std::string_view where) {
  const auto& times = table.times.nanoseconds;
  if (times.empty()) return InvalidArgument(fmt::format("no row lies {}", where));
  const auto [first, last] = std::ranges::minmax_element(times);
  return InvalidArgument(fmt::format("no row lies {}; the times run from {} to {}", where,
                                     format_time(table.times, first - times.begin()),
                                     format_time(table.times, last - times.begin())));
}

std::vector<std::int64_t> rows_between(const Table& table, const std::optional<Bound>& from,
                                       const std::optional<Bound>& to) {
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if ((!from || from->compare(row) >= 0) && (!to || to->compare(row) <= 0)) rows.push_back(row);
  }
  return rows;
}

std::vector<std::int64_t> numbered_rows(const Table& table, const std::string& from,
                                        const std::string& to, std::string_view name) {
  const double first = from.empty() ? 0 : std::strtod(from.c_str(), nullptr);
  const double last = to.empty() ? table.rows() - 1 : std::strtod(to.c_str(), nullptr);
  if (first > last || last >= table.rows()) {
    throw InvalidArgument(fmt::format("{} is the rows {}; use rising ones from 0 to {}", name,
                                      excerpt(from + ".." + to), table.rows() - 1));
  }
  std::vector<std::int64_t> rows(std::llround(last - first) + 1);
  std::iota(rows.begin(), rows.end(), std::llround(first));
  return rows;
}

void replace_rows(const Table& from, std::span<const std::int64_t> rows, Table& table) {
  for (Column& column : table.columns) column = take(column, rows);
  table.times.nanoseconds = taken(from.times.nanoseconds, rows);
  table.times.utc_offsets = taken(from.times.utc_offsets, rows);
  table.steps = taken(from.steps, rows);
  table.id_of_row = taken(from.id_of_row, rows);
  std::vector<std::int64_t> places(from.ids.size(), -1);
  std::vector<std::string> ids;
  for (std::int64_t& id : table.id_of_row) {
    if (places[id] < 0) {
      places[id] = std::ssize(ids);
      ids.push_back(from.ids[id]);
    }
    id = places[id];
  }
  table.ids = std::move(ids);
}

std::vector<bool> wanted_ids(const Table& table, const std::vector<std::string>& names) {
  std::vector<bool> wanted(table.ids.size());
  for (const std::string& name : names) {
    const auto found = std::ranges::find(table.ids, name);
    if (found == table.ids.end()) {
      throw InvalidArgument(fmt::format("there is no id {}; {}", excerpt(name),
                                        table.ids.empty()
                                            ? "name the column of ids with --id-column"
                                            : "use one such as " + excerpt(table.ids.front())));
    }
    wanted[found - table.ids.begin()] = true;
  }
  return wanted;
}

}  // namespace

Column take(const Column& column, std::span<const std::int64_t> rows) {
  const SeriesView& all = column.values;
  const std::int64_t width = npy_code(all.dtype()).back() - '0';
  const auto bytes = std::make_shared<std::vector<std::byte>>(rows.size() * width);
  for (std::size_t i = 0; i < rows.size(); ++i)
    std::memcpy(bytes->data() + i * width,
                static_cast<const std::byte*>(all.data()) + rows[i] * all.byte_stride(), width);
  return {column.name, SeriesView(bytes->data(), all.dtype(), std::ssize(rows), width), bytes};
}

void keep_rows(Table& table, std::span<const std::int64_t> rows) {
  replace_rows(table, rows, table);
}

void select_rows(Table& table, const ReadOptions& options) {
  if (!options.from && !options.to && options.ids.empty()) return;
  std::optional<Bound> from;
  std::optional<Bound> to;
  if (options.from) from.emplace(table, *options.from, false, "--from is", options.date_order);
  if (options.to) to.emplace(table, *options.to, true, "--to is", options.date_order);
  const std::vector<bool> wanted = wanted_ids(table, options.ids);
  std::vector<std::int64_t> rows = rows_between(table, from, to);
  if (!options.ids.empty())
    std::erase_if(rows, [&](std::int64_t row) { return !wanted[table.id_of_row[row]]; });
  if (rows.empty()) throw empty_range(table, "between --from and --to");
  if (std::ssize(rows) == table.rows()) return;
  table.notes.push_back(
      fmt::format("Kept {} of {} rows as asked, from row {}. Results count only those.",
                  rows.size(), table.rows(), rows.front()));
  keep_rows(table, rows);
}

}  // namespace kalta::tables

namespace kalta {

std::vector<std::int64_t> rows_in_range(const Table& table, std::string_view range,
                                        std::string_view name,
                                        std::optional<DateOrder> date_order) {
  tables::check_lengths(table);
  const std::size_t dots = range.find("..");
  if (dots == std::string_view::npos || range.size() == 2) {
    throw InvalidArgument(fmt::format(
        "{} is {}; use FROM..TO, such as 100..250 or 2024-01-31T08:00..2024-01-31T09:30", name,
        tables::excerpt(range)));
  }
  const std::string first(range.substr(0, dots));
  const std::string last(range.substr(dots + 2));
  const bool has_times = !table.times.nanoseconds.empty();
  if (table.steps.empty() && (!has_times || table.times.has_dates) &&
      tables::all_digits(first + last))
    return tables::numbered_rows(table, first, last, name);
  std::optional<tables::Bound> from;
  std::optional<tables::Bound> to;
  if (!first.empty())
    from.emplace(table, first, false, fmt::format("{} starts at", name), date_order);
  if (!last.empty()) to.emplace(table, last, true, fmt::format("{} ends at", name), date_order);
  std::vector<std::int64_t> rows = tables::rows_between(table, from, to);
  if (rows.empty())
    throw tables::empty_range(table, fmt::format("in {} {}", name, tables::excerpt(range)));
  return rows;
}

Table take_rows(const Table& table, std::span<const std::int64_t> rows) {
  tables::check_lengths(table);
  for (const std::int64_t row : rows) {
    if (row < 0 || row >= table.rows()) {
      throw InvalidArgument(
          fmt::format("take_rows: there is no row {}; use 0 to {}", row, table.rows() - 1));
    }
  }
  Table part{.columns = table.columns,
             .times = {.has_dates = table.times.has_dates, .zone = table.times.zone}};
  tables::replace_rows(table, rows, part);
  return part;
}

}  // namespace kalta
