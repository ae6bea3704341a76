#include "kalta/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kalta/time_order.hpp"

namespace kalta {
namespace {

SeriesSpan span_of(const TimeOrder& order, const Table& table) {
  constexpr std::size_t most_gaps = 10;
  SeriesSpan span{.rows = order.size,
                  .step = order.step,
                  .gap_count = std::ssize(order.holes),
                  .closure_count = std::ssize(order.closures)};
  if (order.id) span.id = table.ids[*order.id];
  const bool has_times = !table.times.nanoseconds.empty();
  if (order.size == 0 || (!has_times && table.steps.empty())) return span;

  const auto text_at = [&](std::int64_t position) {
    return has_times ? format_time(table.times, order.row(position))
                     : fmt::format("{}", table.steps[order.row(position)]);
  };
  const auto time_at = [&](std::int64_t position) -> long double {
    return has_times ? table.times.nanoseconds[order.row(position)] / 1e9L
                     : table.steps[order.row(position)];
  };
  const auto length_of = [&](std::int64_t hole) {
    return static_cast<double>(time_at(hole) - time_at(hole - 1));
  };
  span.start = text_at(0);
  span.end = text_at(order.size - 1);
  std::vector<std::int64_t> holes = order.holes;
  std::ranges::stable_sort(holes, std::greater(), length_of);
  holes.resize(std::min(holes.size(), most_gaps));
  for (const std::int64_t hole : holes) {
    span.gaps.push_back({text_at(hole - 1), text_at(hole)});
    if (has_times) span.gaps.back().length = std::chrono::duration<double>(length_of(hole));
  }
  return span;
}

}  // namespace

Inspection inspect(const Table& table) {
  Inspection inspection{table.rows(), table.roles, table.guesses, {}, table.notes};
  const std::vector<TimeOrder> orders = time_orders(table, /*by_id=*/true);
  for (const TimeOrder& order : orders) inspection.series.push_back(span_of(order, table));
  const std::vector<std::string> notes = notes_of(orders, table);
  inspection.notes.insert(inspection.notes.end(), notes.begin(), notes.end());
  return inspection;
}

}  // namespace kalta
