#include "kalta/time_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "core/samples.hpp"
#include "kalta/error.hpp"
#include "table/breaks.hpp"
#include "table/cells/time_column.hpp"
#include "table/grid.hpp"
#include "table/raw_table.hpp"
#include "table/selection.hpp"
#include "table/text.hpp"

namespace kalta {
namespace {

using tables::counted;

void note_breaks(const tables::Breaks& breaks, const std::vector<std::int64_t>& times,
                 TimeOrder& order) {
  if (breaks.repeats > 0)
    order.notes.push_back(
        fmt::format("In {}, the time is that of the row before; each was taken as a sample.",
                    counted(breaks.repeats, "row")));
  if (!breaks.is_steady)
    order.notes.emplace_back("The rows come at no steady pace; each was taken as one sample.");
  if (!order.closures.empty()) {
    order.notes.push_back(
        fmt::format("The times have {}, such as nights, weekends or holidays, across which the "
                    "series was taken to go on.",
                    counted(std::ssize(order.closures), "regular closure")));
  }
  if (order.holes.empty()) return;
  const auto length = [&](std::int64_t position) {
    return tables::interval(times[position - 1], times[position]);
  };
  const std::int64_t longest = std::ranges::max(order.holes, {}, length);
  order.notes.push_back(
      fmt::format("The times have {}; the longest is {}, after row {}.",
                  counted(std::ssize(order.holes), "gap"),
                  order.step ? format_duration(tables::Seconds(length(longest) / 1e9))
                             : fmt::format("{:.0f} steps", length(longest) / breaks.step),
                  order.row(longest - 1)));
}

TimeOrder order_of(std::vector<std::int64_t> rows, const tables::GridMaker& maker,
                   const Table& table) {
  TimeOrder order{.rows = std::move(rows)};
  order.size = std::ssize(order.rows);
  if (!maker.timeline().nanoseconds.empty()) {
    const std::vector<std::int64_t> times = maker.sort_by_time(order.rows, order.notes);
    const bool has_unit = !table.times.nanoseconds.empty();
    std::vector<std::int64_t> clock;
    for (std::int64_t i = 0; i < order.size && has_unit && table.times.has_dates; ++i)
      clock.push_back(tables::local_time(table.times, order.rows[i]));
    const tables::Breaks breaks = tables::find_breaks(times, clock);
    order.holes = breaks.holes;
    order.closures = breaks.closures;
    if (has_unit && breaks.step > 0) order.step = tables::Seconds(breaks.step / 1e9);
    note_breaks(breaks, times, order);
  }
  if (order.size == table.rows() && std::ranges::is_sorted(order.rows)) order.rows = {};
  return order;
}

// Most series have even times or none, which needs no list of rows.
std::optional<TimeOrder> plain_order(const Table& table) {
  const std::vector<std::int64_t>& times = table.times.nanoseconds;
  if (times.size() < 2)
    return table.steps.empty() ? std::optional(TimeOrder{.size = table.rows()}) : std::nullopt;
  const double step = tables::interval(times[0], times[1]);
  const auto is_uneven = [&](std::int64_t a, std::int64_t b) {
    return b <= a || tables::interval(a, b) != step;
  };
  if (std::ranges::adjacent_find(times, is_uneven) != times.end()) return std::nullopt;
  return TimeOrder{.size = table.rows(), .step = tables::Seconds(step / 1e9)};
}

}  // namespace

Column TimeOrder::values(const Column& column) const {
  return rows.empty() ? column : tables::take(column, rows);
}

Column TimeOrder::values_with_gaps(const Column& column) const {
  Column ordered = values(column);
  if (holes.empty()) return ordered;
  std::vector<double> spread;
  spread.reserve(size + holes.size());
  auto hole = holes.begin();
  detail::for_each_sample(ordered.values, [&](std::int64_t position, auto value) {
    if (hole != holes.end() && *hole == position) {
      spread.push_back(NAN);
      ++hole;
    }
    spread.push_back(static_cast<double>(value));
  });
  return tables::owning_column(column.name, std::move(spread));
}

std::int64_t TimeOrder::place_with_gaps(std::int64_t position) const {
  return position + (std::ranges::upper_bound(holes, position) - holes.begin());
}

std::int64_t TimeOrder::position_of(std::int64_t place_with_gaps) const {
  const auto is_passed = [&](const std::int64_t& hole) {
    return hole + (&hole - holes.data()) < place_with_gaps;
  };
  return place_with_gaps - (std::ranges::partition_point(holes, is_passed) - holes.begin());
}

std::int64_t TimeOrder::broken_windows(std::int64_t window) const {
  if (holes.empty() || window < 1 || window > size) return 0;
  std::int64_t whole = 0;
  std::int64_t longest = 0;
  for (std::size_t i = 0; i <= holes.size(); ++i) {
    const std::int64_t length = (i < holes.size() ? holes[i] : size) - (i > 0 ? holes[i - 1] : 0);
    whole += std::max<std::int64_t>(length - window + 1, 0);
    longest = std::max(longest, length);
  }
  if (whole > 0) return size - window + 1 - whole;
  throw InvalidArgument(
      fmt::format("every window of {} rows reaches across a gap in the times; use a window of at "
                  "most {}, or ignore the times",
                  window, longest));
}

std::int64_t TimeOrder::rows_in(std::chrono::duration<double> duration,
                                const Timeline& times) const {
  if (!step) {
    throw InvalidArgument(
        fmt::format("window is {} but the series has no times; give the window as a number of rows",
                    format_duration(duration)));
  }
  double count = std::round(duration / *step);
  const auto seconds_to = [&](std::int64_t position) {
    return times.nanoseconds[row(position)] / 1e9;
  };
  // What spans a closure holds fewer rows.
  std::vector<double> counts;
  const std::int64_t stride = std::max<std::int64_t>(size / 1001, 1);
  for (std::int64_t first = 0, end = 0; first < size && !closures.empty(); first += stride) {
    while (end < size && seconds_to(end) - seconds_to(first) < (duration - *step / 2).count())
      ++end;
    if (end < size) counts.push_back(end - first);
  }
  if (!counts.empty()) count = detail::quantile(counts, 0.75);
  if (!(count >= 3 && count <= size)) {
    throw InvalidArgument(fmt::format(
        "window is {}, which is too {} for {} at steps of {}; use from {} to {}",
        format_duration(duration), count < 3 ? "short" : "long", counted(size, "row"),
        format_duration(*step), format_duration(3 * *step), format_duration(size * *step)));
  }
  return std::llround(count);
}

std::vector<TimeOrder> time_orders(const Table& table, bool by_id) {
  const tables::GridMaker maker(table);
  const bool is_split = !table.ids.empty() && (by_id || maker.ids_are_series());
  if (auto order = is_split ? std::nullopt : plain_order(table)) return {std::move(*order)};
  std::vector<TimeOrder> orders;
  for (std::vector<std::int64_t>& rows : maker.rows_of_series(is_split)) {
    orders.push_back(order_of(std::move(rows), maker, table));
    if (is_split) orders.back().id = std::ssize(orders) - 1;
  }
  return orders;
}

void close_gaps(MatrixProfile& profile, const TimeOrder& own, const TimeOrder& other) {
  const auto close = [&](auto& all) {
    if (all.empty() || own.holes.empty()) return;
    const std::int64_t windows = std::max<std::int64_t>(own.size - profile.window + 1, 0);
    for (std::int64_t i = 0; i < windows; ++i)
      std::memmove(&all[i * profile.k], &all[own.place_with_gaps(i) * profile.k],
                   profile.k * sizeof(all[0]));
    all.resize(windows * profile.k);
  };
  for (auto* distances : {&profile.distance, &profile.left_distance, &profile.right_distance})
    close(*distances);
  for (auto* indices : {&profile.index, &profile.left_index, &profile.right_index}) {
    close(*indices);
    for (std::int64_t& index : *indices) index = other.position_of(index);
  }
}

std::vector<std::string> notes_of(const std::vector<TimeOrder>& orders, const Table& table) {
  constexpr std::size_t most_notes = 10;
  std::map<std::string_view, std::size_t> counts;
  for (const TimeOrder& order : orders) {
    for (const std::string& note : order.notes) ++counts[note];
  }
  std::vector<std::string> notes;
  for (const TimeOrder& order : orders) {
    for (const std::string& note : order.notes) {
      if (counts[note] < orders.size()) {
        notes.push_back(
            fmt::format("In {}: {}", tables::excerpt(table.ids.at(order.id.value())), note));
      } else if (&order == &orders.front()) {
        notes.push_back(note);
      }
    }
  }
  if (notes.size() > most_notes + 1) {
    notes[most_notes] =
        fmt::format("There are {} more notes on the times of ids; --id shows those of one.",
                    notes.size() - most_notes);
    notes.resize(most_notes + 1);
  }
  return notes;
}

std::vector<bool> ids_with_column(const Table& table, std::size_t column) {
  std::vector<bool> has_values(table.ids.size());
  if (table.ids.empty()) return has_values;
  detail::for_each_sample(table.columns.at(column).values, [&](std::int64_t row, auto value) {
    if (std::isfinite(value)) has_values.at(table.id_of_row.at(row)) = true;
  });
  const std::size_t count = std::ranges::count(has_values, true);
  if (table.columns.size() == 1 || count == 0 || 2 * count > has_values.size())
    has_values.assign(has_values.size(), true);
  return has_values;
}

}  // namespace kalta
