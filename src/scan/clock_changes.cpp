#include "scan/clock_changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace kalta::scanning {
namespace {

using std::chrono::hours;
using std::chrono::nanoseconds;

constexpr std::int64_t hour = nanoseconds(hours(1)).count();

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
  return steady;
}

}  // namespace kalta::scanning
