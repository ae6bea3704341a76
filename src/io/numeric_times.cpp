#include "io/numeric_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "io/calendar.hpp"
#include "io/column_names.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

// Spreadsheets count days from the end of 1899. These are 1970, 1954 and 2064.
constexpr double serial_of_1970 = 25'569;
constexpr double first_serial = 20'000;
constexpr double last_serial = 60'000;

double median_of(const SeriesView& series) {
  std::vector<double> values = series.to_float64();
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// The unit, in seconds, in which `value` lies between two times since 1970.
std::optional<double> epoch_unit(double value, double earliest, double latest) {
  for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
    if (value * unit >= earliest && value * unit < latest) return unit;
  }
  return std::nullopt;
}

// Each value as (value - origin) * unit seconds, rounded to a multiple of `tick` nanoseconds.
Timeline scaled(const SeriesView& values, double origin, double unit, std::int64_t tick) {
  constexpr long double reach = 9.2e18L;
  const long double ticks_per_unit = std::round(unit * nanoseconds_per_second) / tick;
  Timeline times;
  times.nanoseconds.reserve(values.size());
  detail::for_each_sample(values, [&](std::int64_t row, auto value) {
    const long double ticks = (static_cast<long double>(value) - origin) * ticks_per_unit;
    if (!(std::abs(ticks * tick) < reach)) {
      throw InvalidArgument(
          fmt::format("data row {} has no usable time; correct it or remove the row", row));
    }
    times.nanoseconds.push_back(std::llrint(ticks) * tick);
  });
  return times;
}

// 20240131, perhaps followed by the hour, the minute and the second.
std::optional<std::int64_t> compact_time(double value) {
  if (!(value >= 1e7 && value < 1e14) || value != std::trunc(value)) return std::nullopt;
  auto digits = static_cast<std::int64_t>(value);
  while (digits < 1e12) digits *= 100;
  const auto pair = [&](std::int64_t place) { return static_cast<int>(digits / place % 100); };
  const auto year = static_cast<int>(digits / 10'000'000'000);
  const auto day = midnight(year, pair(100'000'000), pair(1'000'000));
  if (!day || year < 1900 || year > 2100 || pair(10'000) > 24 || pair(100) > 59 || pair(1) > 59) {
    return std::nullopt;
  }
  return *day + (pair(10'000) * 3600 + pair(100) * 60 + pair(1)) * nanoseconds_per_second;
}

std::optional<Timeline> compact_times(const SeriesView& values) {
  Timeline times;
  for (const double value : values.to_float64()) {
    const auto time = compact_time(value);
    if (!time) return std::nullopt;
    times.nanoseconds.push_back(*time);
  }
  return times;
}

}  // namespace

bool looks_like_recent_epoch(const SeriesView& values) {
  return epoch_unit(median_of(values), 1e9, 3e9).has_value();
}

std::optional<Timeline> numeric_times(const SeriesView& values, std::string_view name,
                                      std::vector<std::string>& notes) {
  if (auto times = compact_times(values)) return times;
  const double middle = median_of(values);
  const auto named_unit = time_unit_of(name);
  if (const auto unit = epoch_unit(middle, 1e8, 5e9); unit && named_unit.value_or(*unit) == *unit) {
    // In float64, seconds since 1970 are good to a microsecond.
    const bool is_float = values.dtype() == DType::float64;
    Timeline times = scaled(values, 0, *unit, is_float ? 1000 : 1);
    times.utc_offsets.assign(values.size(), 0);
    return times;
  }
  if (named_unit) {
    Timeline times = scaled(values, 0, *named_unit, 1);
    times.has_dates = false;
    return times;
  }
  const std::vector<double> days = values.to_float64();
  const auto is_serial = [](double day) { return day >= first_serial && day <= last_serial; };
  if (!std::all_of(days.begin(), days.end(), is_serial)) return std::nullopt;
  // Under a name such as "time", whole numbers of this size may as well count samples.
  const auto is_whole = [](double day) { return day == std::trunc(day); };
  if (!names_date(name) && std::all_of(days.begin(), days.end(), is_whole)) return std::nullopt;
  // Spreadsheets export few digits, so slow series are rounded to the second.
  const double step = std::abs(days.back() - days.front()) * 86'400 / std::ssize(days);
  Timeline times =
      scaled(values, serial_of_1970, 86'400, step > 10 ? nanoseconds_per_second : 1'000'000);
  notes.push_back(fmt::format("Column {} was read as a spreadsheet's day numbers, from {}.",
                              excerpt(name), format_time(times, 0)));
  return times;
}

}  // namespace kalta::io
