#pragma once

#include <optional>
#include <string_view>

#include "table/text.hpp"

namespace kalta::tables {

/// The length in seconds of a unit of time, by its symbol or its name in lower case.
inline std::optional<double> seconds_in(std::string_view unit) {
  if (is_one_of(unit, {"ns", "nanosecond", "nanoseconds"})) return 1e-9;
  if (is_one_of(unit, {"us", "µs", "microsecond", "microseconds", "micros"})) return 1e-6;
  if (is_one_of(unit, {"ms", "msec", "millisecond", "milliseconds", "millis"})) return 1e-3;
  if (is_one_of(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
  if (is_one_of(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
  if (is_one_of(unit, {"h", "hr", "hour", "hours"})) return 3600;
  if (is_one_of(unit, {"d", "day", "days"})) return 86'400;
  if (is_one_of(unit, {"w", "week", "weeks"})) return 7 * 86'400;
  return std::nullopt;
}

}  // namespace kalta::tables
