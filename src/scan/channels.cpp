#include "scan/channels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kalta/error.hpp"
#include "kalta/time_order.hpp"
#include "table/text.hpp"

namespace kalta::scanning {
namespace {

void note_gaps(const Grid& grid, bool has_unit, Notes& notes) {
  std::int64_t count = 0;
  std::int64_t before_longest = 0;
  double longest = 0;
  for (std::size_t i = 1; i < grid.rows.size(); ++i) {
    const double length = tables::interval(grid.times[i - 1], grid.times[i]) / 1e9;
    if (length >= 1.5 * grid.step->count()) ++count;
    if (length > longest) before_longest = grid.rows[i - 1];
    longest = std::max(longest, length);
  }
  if (count == 0) return;
  notes.push_back(fmt::format("The times have {}; the longest is {}, after row {}.",
                              tables::counted(count, "gap"),
                              has_unit ? format_duration(tables::Seconds(longest))
                                       : fmt::format("{:.0f} steps", longest / grid.step->count()),
                              before_longest));
}

void note_shared_samples(const Grid& grid, Notes& notes) {
  const auto first = std::ranges::adjacent_find(grid.samples);
  if (first == grid.samples.end()) return;
  std::int64_t shared = 0;
  for (std::size_t i = 1; i < grid.samples.size(); ++i)
    shared += grid.samples[i] == grid.samples[i - 1] ? 1 : 0;
  notes.push_back(fmt::format("Averaged {} with another of the same time step, first row {}.",
                              tables::counted(shared, "row"),
                              grid.rows[first - grid.samples.begin() + 1]));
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
  const tables::GridMaker maker(table);
  const std::int64_t columns = std::ssize(table.columns);
  if (by_id && table.ids.empty())
    throw InvalidArgument(
        "scan: by_id is set but the table has no ids; name their column in id_column");
  const bool is_split = table.ids.size() > 1 && (by_id || maker.ids_are_series());
  if (is_split) {
    notes.push_back(fmt::format("Each of the {} ids was scanned on its own.", table.ids.size()));
  } else if (table.ids.size() > 1) {
    notes.push_back(
        fmt::format("The rows of {} ids follow on from each other, and were taken as one series; "
                    "--id-column scans each on its own.",
                    table.ids.size()));
  }
  std::vector<Grid> grids;
  for (std::vector<std::int64_t>& own : maker.rows_of_series(is_split)) {
    Notes& found = grid_notes_.emplace_back();
    Grid& grid = grids.emplace_back(maker.grid_of(std::move(own), found));
    grid.is_among_others = is_split;
    if (!grid.is_steady) continue;
    note_gaps(grid, table.steps.empty(), found);
    note_shared_samples(grid, found);
  }
  extend_to_the_others(grids);
  for (Grid& grid : grids) {
    if (table.times.nanoseconds.empty()) grid.forget_times();
    grids_.push_back(std::make_shared<const Grid>(std::move(grid)));
  }

  for (std::int64_t i = 0; i < columns; ++i) {
    const std::string& name = table.columns[i].name;
    if (!is_split) channels_.push_back({name, i});
    if (!is_split) continue;
    const std::vector<bool> has_it = ids_with_column(table, i);
    for (std::int64_t id = 0; id < std::ssize(table.ids); ++id) {
      if (has_it[id]) channels_.push_back({table.ids[id] + (columns > 1 ? " " + name : ""), i, id});
    }
    if (const auto count = std::ranges::count(has_it, true); count < std::ssize(has_it))
      notes.push_back(fmt::format("Column {} has values for only {} of the ids.",
                                  tables::excerpt(name), count));
  }
  for (std::size_t i = 0; i < channels_.size(); ++i)
    places_.emplace(tables::lowercase(channels_[i].name), i);
}

// One machine's past says nothing of another that ran beside it, but it does of its later runs.
std::vector<const Channel*> Channels::counterparts_for_ids(const Channels& others,
                                                           Notes& notes) const {
  const std::vector<std::string>& ids = others.table_.ids;
  const auto namesake = table_.ids.size() == 1 ? std::ranges::find(ids, table_.ids[0]) : ids.end();
  const Grid* own_run =
      namesake == ids.end() ? nullptr : others.grids_[namesake - ids.begin()].get();
  const auto is_served = [&](const Grid& run) {
    if (own_run == nullptr) return table_.ids.empty();
    return &run == own_run || run.times.empty() || run.times.front() > own_run->times.back() ||
           run.times.back() < own_run->times.front();
  };
  std::vector<const Channel*> found;
  bool serves_others = false;
  for (const Channel& wanted : others.channels_) {
    const auto named = places_.find(tables::lowercase(others.table_.columns[wanted.column].name));
    const Grid& run = *others.grid(wanted);
    found.push_back(named != places_.end() && is_served(run) ? &channels_[named->second] : nullptr);
    serves_others |= found.back() != nullptr && &run != own_run;
  }
  if (serves_others) notes.emplace_back("It is one series, with which several ids were compared.");
  return found;
}

std::vector<const Channel*> Channels::counterparts(const Channels& others, Notes& notes) const {
  if (grids_.size() == 1 && others.grids_.size() > 1) {
    std::vector<const Channel*> found = counterparts_for_ids(others, notes);
    if (std::ranges::count(found, nullptr) < std::ssize(found)) return found;
  }
  std::vector<const Channel*> found;
  for (const Channel& wanted : others.channels_) {
    const std::size_t place = found.size();
    const auto named = places_.find(tables::lowercase(wanted.name));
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
