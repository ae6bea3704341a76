#include "scan/channels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta::scanning {
namespace {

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

// A logger that has stopped leaves no rows, so only the other ids can show it.
void extend_to_the_others(std::vector<Grid>& grids) {
  std::vector<std::int64_t> ends;
  for (const Grid& grid : grids) {
    if (!grid.times.empty()) ends.push_back(grid.times.back());
  }
  if (ends.empty()) return;
  std::ranges::sort(ends);
  for (Grid& grid : grids) grid.extend_to(ends[ends.size() / 2]);
}

}  // namespace

Channels::Channels(const Table& table, bool by_id, Notes& notes) : table_(table) {
  check_lengths(table);
  const std::int64_t columns = std::ssize(table.columns);
  const bool is_split = table.ids.size() > 1 && (by_id || ids_share_times(table));
  if (is_split) {
    notes.push_back(fmt::format("Each of the {} ids was scanned on its own.", table.ids.size()));
  } else if (table.ids.size() > 1) {
    notes.push_back(fmt::format(
        "The rows of {} ids were taken as one series; --id-column scans each on its own.",
        table.ids.size()));
  }
  std::vector<std::vector<std::int64_t>> rows(is_split ? table.ids.size() : 1);
  for (std::int64_t row = 0; row < table.columns.front().values.size(); ++row)
    rows[is_split ? table.id_of_row[row] : 0].push_back(row);
  std::vector<Grid> grids;
  for (std::vector<std::int64_t>& own : rows) {
    grids.push_back(make_grid(std::move(own), table.times, grid_notes_.emplace_back()));
    grids.back().is_among_others = is_split;
  }
  extend_to_the_others(grids);
  for (Grid& grid : grids) grids_.push_back(std::make_shared<const Grid>(std::move(grid)));

  for (std::int64_t i = 0; i < columns; ++i) {
    const std::string& name = table.columns[i].name;
    if (!is_split) channels_.push_back({name, i});
    for (std::int64_t id = 0; is_split && id < std::ssize(table.ids); ++id)
      channels_.push_back({table.ids[id] + (columns > 1 ? " " + name : ""), i, id});
  }
  for (std::size_t i = 0; i < channels_.size(); ++i)
    places_.emplace(io::lowercase(channels_[i].name), i);
}

std::vector<const Channel*> Channels::counterparts(const Channels& others) const {
  std::vector<const Channel*> found;
  for (const Channel& wanted : others.channels_) {
    const std::size_t place = found.size();
    const auto named = places_.find(io::lowercase(wanted.name));
    const bool is_in_place = place < channels_.size() && channels_[place].name == wanted.name;
    found.push_back(is_in_place              ? &channels_[place]
                    : named != places_.end() ? &channels_[named->second]
                                             : nullptr);
  }
  if (found.size() == channels_.size() && std::ranges::count(found, nullptr) == std::ssize(found))
    std::ranges::transform(channels_, found.begin(), [](const Channel& own) { return &own; });
  return found;
}

}  // namespace kalta::scanning
