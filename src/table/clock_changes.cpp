#include "table/clock_changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace kalta::tables {
namespace {

using std::chrono::hours;
using std::chrono::nanoseconds;

constexpr std::int64_t hour = nanoseconds(hours(1)).count();

// A conversion to local time may give all rows of the hour that the clocks skip the time at its
// end.
void spread_skipped_hour(const std::vector<std::int64_t>& rows, std::vector<std::int64_t>& times,
                         std::vector<std::string>& notes) {
  for (std::size_t i = 2; i + 2 < times.size(); ++i) {
    const double gap = static_cast<double>(times[i]) - times[i - 1];
    const double step = static_cast<double>(times[i - 1]) - times[i - 2];
    if (times[i + 1] != times[i] || step <= 0 || gap < hour || gap > hour + step ||
        !clocks_may_change(times[i]))
      continue;
    std::size_t end = i;
    while (end < times.size() && times[end] == times[i]) ++end;
    if (std::abs((end - i) * step - gap) > step) continue;
    const std::int64_t last = times[i];
    for (std::size_t k = i; k < end; ++k)
      times[k] = std::min<std::int64_t>(times[k - 1] + std::llround(step), last);
    notes.push_back(
        fmt::format("From row {}, {} rows share a time; they were spread over the hour that the "
                    "clocks skipped.",
                    rows[i], end - i));
  }
}

}  // namespace

bool clocks_may_change(std::int64_t time) {
  const std::chrono::sys_time<nanoseconds> instant{nanoseconds(time)};
  const auto day = std::chrono::floor<std::chrono::days>(instant);
  const unsigned month{std::chrono::year_month_day(day).month()};
  return std::chrono::weekday(day) == std::chrono::Sunday && instant - day <= hours(4) &&
         (month == 3 || month == 4 || (month >= 9 && month <= 11));
}

std::vector<std::int64_t> steady_times(const std::vector<std::int64_t>& rows, const Timeline& times,
                                       std::vector<std::string>& notes) {
  std::vector<std::int64_t> steady;
  steady.reserve(rows.size());
  for (const std::int64_t row : rows) steady.push_back(times.nanoseconds[row]);
  if (!times.has_dates || !times.utc_offsets.empty()) return steady;

  const auto step_to = [&](std::size_t i) {
    return static_cast<double>(times.nanoseconds[rows[i]]) - times.nanoseconds[rows[i - 1]];
  };
  std::int64_t shift = 0;
  for (std::size_t i = 2; i < rows.size(); ++i) {
    const double step = step_to(i - 1);
    const double jump = step_to(i) - step;
    // The steps on either side must agree, or this is some other fault.
    if (std::abs(std::abs(jump) - hour) < step / 10 && step <= hour && i + 1 < rows.size() &&
        std::abs(step_to(i + 1) - step) < step / 10 && clocks_may_change(steady[i])) {
      const std::int64_t undone = shift + (jump > 0 ? -hour : hour);
      if (std::abs(undone) <= hour) {
        shift = undone;
        notes.push_back(
            fmt::format("The clocks went {} an hour at row {}, which was taken to follow on from "
                        "the row before.",
                        jump > 0 ? "forward" : "back", rows[i]));
      }
    }
    steady[i] += shift;
  }
  spread_skipped_hour(rows, steady, notes);
  return steady;
}

}  // namespace kalta::tables
