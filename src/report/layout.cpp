#include "report/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kalta/error.hpp"
#include "table/grid.hpp"

namespace kalta::report {
namespace {

// A stray time, such as 1970, would squeeze all else into a line.
bool has_stray_times(const std::vector<std::int64_t>& times) {
  std::vector<std::int64_t> sample;
  for (std::size_t i = 0; i < times.size(); i += times.size() / 10'000 + 1)
    sample.push_back(times[i]);
  std::ranges::sort(sample);
  const std::size_t rim = sample.size() / 200 + (sample.size() > 20 ? 1 : 0);
  const auto [first, last] = std::ranges::minmax(times);
  return tables::interval(first, last) >=
         50 * tables::interval(sample[rim], sample[sample.size() - 1 - rim]);
}

}  // namespace

Layout::Layout(const Table& table, std::vector<TimeOrder> series)
    : table_(table), series_(std::move(series)), series_of_id_(table.ids.size()) {
  if (series_.empty() || table.rows() == 0)
    throw InvalidArgument("report: the table has no rows; use one with readings");
  for (std::int64_t column = 0; column < std::ssize(table.columns); ++column) {
    const std::vector<bool> has_it = ids_with_column(table, column);
    for (std::int64_t i = 0; i < std::ssize(series_); ++i) {
      const std::optional<std::int64_t> id = series_[i].id;
      if (id) series_of_id_.at(*id) = i;
      if (id && !has_it[*id]) continue;
      chart_places_[{i, column}] = std::ssize(charts_);
      charts_.push_back({i, column});
    }
  }
  traces_ = decltype(traces_)(charts_.size());

  choose_axis();
  for (const TimeOrder& order : series_) {
    if (!order.rows.empty()) positions_.resize(table.rows());
    std::vector<double>& x = x_.emplace_back();
    x.reserve(order.size);
    double latest = -HUGE_VAL;
    for (std::int64_t position = 0; position < order.size; ++position) {
      // Clocks that are put back repeat an hour.
      x.push_back(latest = std::max(latest, raw_x(order.row(position), position)));
      if (!order.rows.empty()) positions_[order.rows[position]] = position;
    }
  }
}

void Layout::choose_axis() {
  const Timeline& times = table_.times;
  if (!table_.steps.empty()) {
    unit_ = "step";
  } else if (!times.nanoseconds.empty() && has_stray_times(times.nanoseconds)) {
    unit_ = series_.front().rows.empty() ? "row" : "sample";
  } else if (!times.nanoseconds.empty()) {
    unit_ = times.has_dates ? "date" : "second";
    first_time_ = std::ranges::min(times.nanoseconds);
    const bool has_zone = !times.utc_offsets.empty() && times.utc_offsets[0] != Timeline::no_zone;
    origin_ = static_cast<double>(first_time_) / 1e9 + (has_zone ? 60 * times.utc_offsets[0] : 0);
  }
}

double Layout::raw_x(std::int64_t row, std::int64_t position) const {
  using namespace std::string_view_literals;
  if (unit_ == "date"sv || unit_ == "second"sv)
    return tables::interval(first_time_, table_.times.nanoseconds[row]) / 1e9;
  if (unit_ == "step"sv) return table_.steps[row];
  return static_cast<double>(unit_ == "row"sv ? row : position);
}

std::int64_t Layout::chart_of(std::int64_t series, std::int64_t column) const {
  const auto found = chart_places_.find({series, column});
  if (found == chart_places_.end())
    throw InvalidArgument("report: the findings are of another table; use the one that gave them");
  return found->second;
}

std::int64_t Layout::chart_of(const Channel& channel) const {
  return chart_of(channel.id ? series_of_id_.at(*channel.id) : 0, channel.column);
}

const Chart& Layout::chart(std::int64_t chart) const {
  if (chart < 0 || chart >= std::ssize(charts_)) {
    throw InvalidArgument(
        fmt::format("there is no channel {}; use 0 to {}", chart, charts_.size() - 1));
  }
  return charts_[chart];
}

const Trace& Layout::trace(std::int64_t chart) const {
  const Chart& drawn = this->chart(chart);
  auto& made = traces_[chart];
  std::call_once(made.first, [&] {
    const Column ordered = series_[drawn.series].values(table_.columns[drawn.column]);
    made.second = Trace(ordered.values.to_float64());
  });
  return made.second;
}

std::int64_t Layout::position_of(std::int64_t row) const {
  return positions_.empty() ? row : positions_.at(row);
}

double Layout::x_of_row(std::int64_t row) const {
  return x_[table_.ids.empty() ? 0 : series_of_id_[table_.id_of_row.at(row)]].at(position_of(row));
}

Span Layout::span_of(const Passage& passage) const {
  const std::vector<double>& x = x_.at(passage.series);
  const auto at = [&](std::int64_t position) {
    return x[std::clamp<std::int64_t>(position, 0, std::ssize(x) - 1)];
  };
  return {at(passage.position), at(passage.position + passage.length - 1)};
}

Passage Layout::between(std::int64_t series, Span span) const {
  const std::vector<double>& x = x_[series];
  const auto first = std::ranges::lower_bound(x, span[0]);
  return {series, first - x.begin(), std::upper_bound(first, x.end(), span[1]) - first};
}

Passage Layout::passage_of(std::int64_t series, const Stretch& rows) const {
  const auto [first, last] = std::minmax({position_of(rows.earliest), position_of(rows.latest)});
  return {series, first, last - first + 1};
}

Stretch Layout::stretch_of(const Passage& passage) const {
  const TimeOrder& order = series_.at(passage.series);
  const std::int64_t earliest = order.row(passage.position);
  const std::int64_t latest = order.row(passage.position + passage.length - 1);
  const bool is_reversed = earliest - latest == passage.length - 1;
  return {is_reversed ? latest : earliest, passage.length, earliest, latest};
}

}  // namespace kalta::report
