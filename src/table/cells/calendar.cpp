#include "table/cells/calendar.hpp"

#include <date/date.h>
#include <date/tz.h>
#include <fmt/core.h>

#include "table/cells/timestamp.hpp"

namespace kalta::tables {
namespace {

std::array<int, 3> fields_of(const date::year_month_day& day) {
  return {int{day.year()}, static_cast<int>(unsigned{day.month()}),
          static_cast<int>(unsigned{day.day()})};
}

}  // namespace

std::optional<std::int64_t> midnight(int year, int month, int day) {
  if (year < first_year || year > last_year || month < 1 || month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const auto written = date::year{year} / month / day;
  if (!written.ok()) return std::nullopt;
  return date::sys_days{written}.time_since_epoch().count() * nanoseconds_per_day;
}

std::optional<std::array<int, 3>> ordinal_date(int year, int day) {
  const auto fields = fields_of(date::sys_days{date::year{year} / 1 / 1} + date::days{day - 1});
  return fields[0] == year ? std::optional(fields) : std::nullopt;
}

// The first week is the one with the year's first Thursday.
std::optional<std::array<int, 3>> week_date(int year, int week, int day) {
  const auto thursday =
      date::sys_days{date::year{year} / 1 / date::Thursday[1]} + date::weeks{week - 1};
  if (day < 1 || day > 7 || fields_of(thursday)[0] != year) return std::nullopt;
  return fields_of(thursday + date::days{day - 4});
}

std::optional<std::vector<std::int16_t>> utc_offsets_in(const std::string& zone,
                                                        std::span<const std::int64_t> nanoseconds) {
  std::vector<std::int16_t> offsets(nanoseconds.size());
  if (const auto fixed = parse_timestamp("00:00" + zone);
      fixed && fixed->utc_offset != Timeline::no_zone) {
    offsets.assign(offsets.size(), fixed->utc_offset);
    return offsets;
  }
  try {
    const date::time_zone* rules = date::locate_zone(zone);
    date::sys_info period{};
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const date::sys_seconds time{std::chrono::seconds(nanoseconds[i] / nanoseconds_per_second)};
      if (time < period.begin || time >= period.end) period = rules->get_info(time);
      offsets[i] = static_cast<std::int16_t>(period.offset.count() / 60);
    }
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return offsets;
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

}  // namespace kalta::tables
