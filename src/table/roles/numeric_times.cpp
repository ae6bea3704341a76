#include "table/roles/numeric_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/time_column.hpp"
#include "table/roles/column_names.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {
namespace {

// Spreadsheets count days from the end of 1899. These are 1970, 1954 and 2064.
constexpr double serial_of_1970 = 25'569;
constexpr double first_serial = 20'000;
constexpr double last_serial = 60'000;

// The unit, in seconds, in which `value` lies between two times since 1970.
std::optional<double> epoch_unit(double value, double earliest, double latest) {
  for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
    if (value * unit >= earliest && value * unit < latest) return unit;
  }
  return std::nullopt;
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

}  // namespace

bool is_recent_epoch(double value) { return epoch_unit(value, 1e9, 3e9).has_value(); }

Timeline TimeScale::times_of(const SeriesView& values) const {
  constexpr long double reach = 9.2e18L;
  const double origin = form == Form::serial ? serial_of_1970 : 0;
  const long double ticks_per_unit = std::round(unit_seconds * nanoseconds_per_second) / tick;
  Timeline times{.has_dates = form != Form::elapsed};
  times.nanoseconds.reserve(values.size());
  detail::for_each_sample(values, [&](std::int64_t /*row*/, auto value) {
    if (form == Form::compact)
      return times.nanoseconds.push_back(compact_time(value).value_or(no_time));
    const long double ticks = (static_cast<long double>(value) - origin) * ticks_per_unit;
    times.nanoseconds.push_back(std::abs(ticks * tick) < reach ? std::llrint(ticks) * tick
                                                               : no_time);
  });
  if (form == Form::epoch) times.utc_offsets.assign(values.size(), 0);
  return times;
}

std::string TimeScale::description() const {
  const std::string unit = format_duration(std::chrono::duration<double>(unit_seconds));
  if (form == Form::compact) return "holds dates as digits, from the year on";
  if (form == Form::serial) return "holds a spreadsheet's day numbers";
  return fmt::format("holds the time since {}, in units of {}",
                     form == Form::epoch ? "1970" : "a start", unit);
}

std::optional<TimeScale> find_time_scale(const SeriesView& values, std::string_view name) {
  using Form = TimeScale::Form;
  std::vector<double> sample = sample_of(values, 1000);
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  const auto compact =
      std::ranges::count_if(sample, [](double value) { return compact_time(value).has_value(); });
  if (compact > 0.98 * sample.size()) return TimeScale{Form::compact};

  const auto named_unit = time_unit_of(name);
  if (const auto unit = epoch_unit(sample[sample.size() / 2], 1e8, 5e9);
      unit && named_unit.value_or(*unit) == *unit) {
    // In float64, seconds since 1970 are good to a microsecond.
    return TimeScale{Form::epoch, *unit, values.dtype() == DType::float64 ? 1000 : 1};
  }
  if (named_unit) return TimeScale{Form::elapsed, *named_unit};
  if (sample.front() < first_serial || sample.back() > last_serial) return std::nullopt;
  // Under a name such as "time", whole numbers of this size may as well count samples.
  const auto is_whole = [](double day) { return day == std::trunc(day); };
  if (!names_date(name) && std::ranges::all_of(sample, is_whole)) return std::nullopt;
  // Spreadsheets export few digits, so slow series are rounded to the second.
  const double step = (sample.back() - sample.front()) * 86'400 / values.size();
  return TimeScale{Form::serial, 86'400, step > 10 ? nanoseconds_per_second : 1'000'000};
}

}  // namespace kalta::tables
