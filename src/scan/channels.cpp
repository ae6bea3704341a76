#include "scan/channels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/text.hpp"
#include "kalta/error.hpp"
#include "mining/values.hpp"

namespace kalta::scanning {
namespace {

constexpr std::int64_t fewest_readings = 8;

void check_lengths(const Table& table) {
  if (table.columns.empty()) throw InvalidArgument("scan: the table has no columns");
  const std::int64_t rows = table.columns.front().values.size();
  const auto check = [&](std::int64_t count, std::string_view what) {
    if (count == rows) return;
    throw InvalidArgument(
        fmt::format("scan: there are {} values but {} {}; give one for each", rows, count, what));
  };
  for (const Column& column : table.columns) check(column.values.size(), "in another column");
  if (!table.times.nanoseconds.empty()) check(std::ssize(table.times.nanoseconds), "times");
  if (table.ids.empty()) return;
  check(std::ssize(table.id_of_row), "ids");
  for (const std::int64_t id : table.id_of_row) {
    if (id >= 0 && id < std::ssize(table.ids)) continue;
    throw InvalidArgument(fmt::format("scan: id_of_row holds {}; use places in ids", id));
  }
}

bool ids_share_times(const Table& table) {
  std::vector<std::int64_t> times = table.times.nanoseconds;
  std::ranges::sort(times);
  const auto distinct = std::unique(times.begin(), times.end()) - times.begin();
  return 3 * distinct < 2 * std::ssize(times);
}

void check_readings(const std::vector<double>& values) {
  const std::int64_t readings = mining::count_finite(values);
  if (readings == 0) throw InvalidArgument("scan: the series has no values, or only NaN");
  if (readings < fewest_readings) {
    throw InvalidArgument(
        fmt::format("scan: the series is too short, with {}; it needs at least {}",
                    io::counted(readings, "reading"), fewest_readings));
  }
  const double first =
      *std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
  if (std::ranges::none_of(values, [&](double value) { return value < first || value > first; })) {
    throw InvalidArgument(
        "scan: the series is constant, so nothing in it is unusual; use one that varies");
  }
}

void note_missing_values(std::span<const double> column, const std::vector<std::int64_t>& rows,
                         Notes& notes) {
  const auto is_missing = [&](std::int64_t row) { return std::isnan(column[row]); };
  const auto first = std::ranges::find_if(rows, is_missing);
  if (first == rows.end()) return;
  notes.push_back(fmt::format("Values are missing or not finite in {}, first row {}.",
                              io::counted(std::ranges::count_if(rows, is_missing), "row"), *first));
}

}  // namespace

Channels::Channels(const Table& table, bool by_id, Notes& notes) : table_(table) {
  check_lengths(table);
  const std::int64_t columns = std::ssize(table.columns);
  if (table.ids.size() < 2 || !(by_id || ids_share_times(table))) {
    for (std::int64_t i = 0; i < columns; ++i) channels_.push_back({table.columns[i].name, i});
    if (table.ids.size() < 2) return;
    notes.push_back(fmt::format(
        "The rows of {} ids were taken as one series; --id-column scans each on its own.",
        table.ids.size()));
    return;
  }
  notes.push_back(fmt::format("Each of the {} ids was scanned on its own.", table.ids.size()));
  rows_.resize(table.ids.size());
  for (std::int64_t row = 0; row < std::ssize(table.id_of_row); ++row)
    rows_[table.id_of_row[row]].push_back(row);
  for (std::int64_t i = 0; i < columns; ++i) {
    for (std::int64_t id = 0; id < std::ssize(table.ids); ++id) {
      channels_.push_back(
          {table.ids[id] + (columns > 1 ? " " + table.columns[i].name : ""), i, id});
    }
  }
}

const Channel& Channels::counterpart(const Channels& others, std::size_t place) const {
  const auto named = [&](const Channel& wanted) {
    return std::ranges::find(channels_, io::lowercase(wanted.name),
                             [](const Channel& own) { return io::lowercase(own.name); });
  };
  const Channel& wanted = others.channels_[place];
  if (place < channels_.size() && channels_[place].name == wanted.name) return channels_[place];
  if (const auto found = named(wanted); found != channels_.end()) return *found;
  const bool shares_names = std::ranges::any_of(
      others.channels_, [&](const Channel& other) { return named(other) != channels_.end(); });
  if (!shares_names && channels_.size() == others.channels_.size()) return channels_[place];
  throw InvalidArgument(fmt::format("scan: the baseline has no column {}; give it the same columns",
                                    io::excerpt(wanted.name)));
}

Grid Channels::grid(const Channel& channel, std::span<const double> column, Notes& notes) const {
  std::vector<std::int64_t> rows =
      channel.id ? rows_[*channel.id] : std::vector<std::int64_t>(column.size());
  if (!channel.id) std::iota(rows.begin(), rows.end(), 0);
  if (rows.empty()) check_readings({});
  note_missing_values(column, rows, notes);
  Grid grid = make_grid(column, std::move(rows), table_.times, notes);
  grid.is_among_others = channel.id.has_value();
  check_readings(grid.values);
  return grid;
}

}  // namespace kalta::scanning
