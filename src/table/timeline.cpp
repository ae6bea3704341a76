#include "kalta/timeline.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "kalta/error.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/time_column.hpp"
#include "table/cells/time_units.hpp"
#include "table/text.hpp"

namespace kalta {

std::string format_time(const Timeline& times, std::int64_t row) {
  if (row < 0 || row >= std::ssize(times.nanoseconds)) {
    throw InvalidArgument(fmt::format("format_time: there is no row {} among {}", row,
                                      tables::counted(std::ssize(times.nanoseconds), "time")));
  }
  const std::int64_t time = times.nanoseconds[row];
  if (!times.has_dates) {
    std::string seconds = fmt::format("{}.{:09}", std::abs(time / tables::nanoseconds_per_second),
                                      std::abs(time % tables::nanoseconds_per_second));
    while (seconds.ends_with('0')) seconds.pop_back();
    if (seconds.ends_with('.')) seconds.pop_back();
    return fmt::format("{}PT{}S", time < 0 ? "-" : "", seconds);
  }
  const int offset =
      row < std::ssize(times.utc_offsets) ? times.utc_offsets[row] : Timeline::no_zone;
  if (offset == Timeline::no_zone) return tables::format_date_time(time);
  const std::string local =
      tables::format_date_time(time + offset * tables::nanoseconds_per_minute);
  if (offset == 0) return local + 'Z';
  return fmt::format("{}{}{:02}:{:02}", local, offset < 0 ? '-' : '+', std::abs(offset) / 60,
                     std::abs(offset) % 60);
}

std::int64_t parse_time(std::string_view text) {
  tables::TimeColumn column(/*has_dates=*/true, tables::Unit::row);
  column.add(column.parse(text), text, 0);
  std::vector<std::string> notes;
  const std::int64_t time = column.needs_order()
                                ? tables::no_time
                                : std::move(column).finish({}, notes).nanoseconds.front();
  if (time != tables::no_time) return time;
  throw InvalidArgument(
      fmt::format("{} is not a time; use one such as 2024-01-31T08:00Z", tables::excerpt(text)));
}

std::string format_duration(std::chrono::duration<double> duration) {
  for (const std::string_view unit : {"d", "h", "min", "s", "ms", "us"}) {
    const double amount = duration.count() / *tables::seconds_in(unit);
    if (std::abs(amount) >= 1000) return fmt::format("{:.0f} {}", amount, unit);
    if (std::abs(amount) >= 1) return fmt::format("{:.3g} {}", amount, unit);
  }
  return fmt::format("{:.3g} ns", duration.count() * tables::nanoseconds_per_second);
}

std::chrono::duration<double> parse_duration(std::string_view text) {
  double amount = 0;
  const char* end = text.data() + text.size();
  const std::string_view unit =
      tables::trimmed({std::from_chars(text.data(), end, amount).ptr, end});
  // A capital M is a month to many programs.
  const auto seconds = unit == "M" ? std::nullopt : tables::seconds_in(tables::lowercase(unit));
  if (!seconds || !std::isfinite(amount) || amount <= 0) {
    throw InvalidArgument(
        fmt::format("{} is not a length of time; use a positive number and a unit, such as 90s, "
                    "15min, 2h or 1d",
                    tables::excerpt(text)));
  }
  return std::chrono::duration<double>(amount * *seconds);
}

}  // namespace kalta
