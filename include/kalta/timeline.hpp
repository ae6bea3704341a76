#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/export.hpp"

namespace kalta {

/// The time of each row of a series, in the rows' own order. Times may repeat or step back.
struct Timeline {
  /// The offset of a time that was written without a zone.
  static constexpr std::int16_t no_zone = std::numeric_limits<std::int16_t>::min();

  /// Since 1970 began, in UTC where the zone is known and as the clock read where it is not.
  std::vector<std::int64_t> nanoseconds;
  /// For each row, the minutes by which its zone is ahead of UTC. Empty if no row has a zone.
  std::vector<std::int16_t> utc_offsets;
  /// False for times that have no date, such as the seconds since a recording began.
  bool has_dates = true;
  /// The name of the zone, such as "Europe/Paris", if the source gave one.
  std::string zone;
};

/// A row's time in its own zone, in ISO 8601: "2024-01-31T08:00:00.250+01:00". A time without a
/// date is a duration: "PT12.5S". Throws InvalidArgument if there is no such row.
KALTA_API std::string format_time(const Timeline& times, std::int64_t row);

/// Nanoseconds since 1970 of a date and time, which is in UTC unless it has an offset. Throws
/// InvalidArgument for anything else.
KALTA_API std::int64_t parse_time(std::string_view text);

/// A length of time for people to read, such as "30 min" or "1.5 d".
KALTA_API std::string format_duration(std::chrono::duration<double> duration);

/// Reads a positive number and a unit: ns, us, ms, s, min (or m), h, d or w, or its name in full.
/// Throws InvalidArgument for anything else.
KALTA_API std::chrono::duration<double> parse_duration(std::string_view text);

}  // namespace kalta
