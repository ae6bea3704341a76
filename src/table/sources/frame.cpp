#include "table/sources/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/column_reader.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

std::int64_t rows_of(const FrameColumn& column) {
  if (const auto* numbers = std::get_if<SeriesView>(&column.values)) return numbers->size();
  if (const auto* times = std::get_if<FrameColumn::Times>(&column.values))
    return std::ssize(times->ticks);
  return std::ssize(std::get<FrameColumn::Text>(column.values).places);
}

RawColumn typed_column(const FrameColumn& given, const ReadOptions& options) {
  RawColumn column{.name = given.name};
  if (const auto* numbers = std::get_if<SeriesView>(&given.values)) {
    column.values = *numbers;
  } else if (const auto* times = std::get_if<FrameColumn::Times>(&given.values)) {
    if (times->nanoseconds_per_tick < 1 ||
        !(times->utc_offsets.empty() || times->utc_offsets.size() == times->ticks.size()))
      throw InvalidArgument(
          fmt::format("column {} needs a positive tick, and an offset for each time or none",
                      excerpt(given.name)));
    set_times(column, {times->ticks.begin(), times->ticks.end()}, *times);
  } else {
    const auto& text = std::get<FrameColumn::Text>(given.values);
    column = read_cells(
        {.name = given.name, .keeps_labels = true, .decimal = options.decimal}, rows_of(given),
        [&](std::int64_t row) {
          const auto place = static_cast<std::size_t>(text.places[row]);
          return place < text.distinct.size() ? std::string_view(text.distinct[place]) : "";
        });
  }
  return column;
}

}  // namespace

void set_times(RawColumn& column, std::vector<std::int64_t> ticks, const FrameColumn::Times& scale,
               const std::string& zone) {
  const std::int64_t tick = scale.nanoseconds_per_tick;
  const std::int64_t reach = (*midnight(last_year, 12, 31) + nanoseconds_per_day) / tick;
  if (std::ranges::any_of(
          ticks, [&](std::int64_t time) { return time != no_time && std::abs(time) > reach; })) {
    std::vector<double> steps;
    for (const std::int64_t time : ticks) steps.push_back(time == no_time ? NAN : time);
    column.own(std::move(steps));
    column.is_distant_time = true;
    return;
  }
  for (std::int64_t& time : ticks) time = time == no_time ? no_time : time * tick;
  Timeline times{std::move(ticks),
                 {scale.utc_offsets.begin(), scale.utc_offsets.end()},
                 scale.has_dates,
                 zone};
  if (!zone.empty()) {
    auto offsets = utc_offsets_in(zone, times.nanoseconds);
    if (!offsets)
      column.notes.push_back(
          fmt::format("The zone {} is not known here, so times are given in UTC.", excerpt(zone)));
    times.utc_offsets =
        offsets ? std::move(*offsets) : std::vector<std::int16_t>(times.nanoseconds.size());
  }
  column.times.emplace(std::move(times));
}

RawTable read_columns(std::span<const FrameColumn> columns, const ReadOptions& options) {
  if (columns.empty()) throw InvalidArgument("the frame has no columns");
  RawTable table{.rows = rows_of(columns.front())};
  for (const FrameColumn& column : columns) {
    if (rows_of(column) != table.rows) {
      throw InvalidArgument(fmt::format("column {} has {} but the first has {}; give each as many",
                                        excerpt(column.name), counted(rows_of(column), "row"),
                                        table.rows));
    }
    table.columns.push_back(typed_column(column, options));
  }
  return table;
}

}  // namespace kalta::tables
