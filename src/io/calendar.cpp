#include "io/calendar.hpp"

#include <date/date.h>
#include <fmt/core.h>

namespace kalta::io {

std::optional<std::int64_t> midnight(int year, int month, int day) {
  if (year < first_year || year > last_year || month > 12 || day > 31) return std::nullopt;
  const auto written = date::year{year} / month / day;
  if (!written.ok()) return std::nullopt;
  return date::sys_days{written}.time_since_epoch().count() * nanoseconds_per_day;
}

std::string format_date_time(std::int64_t nanoseconds) {
  const date::sys_time<std::chrono::nanoseconds> time{std::chrono::nanoseconds{nanoseconds}};
  const auto second = date::floor<std::chrono::seconds>(time);
  const auto day = date::floor<date::days>(second);
  const date::year_month_day calendar{day};
  const date::hh_mm_ss clock{second - day};
  std::string text =
      fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:09}", int{calendar.year()},
                  unsigned{calendar.month()}, unsigned{calendar.day()}, clock.hours().count(),
                  clock.minutes().count(), clock.seconds().count(), (time - second).count());
  while (text.ends_with("000")) text.resize(text.size() - 3);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace kalta::io
