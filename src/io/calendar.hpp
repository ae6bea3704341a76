#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kalta::io {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr std::int64_t nanoseconds_per_minute = 60 * nanoseconds_per_second;
inline constexpr std::int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

/// The years that 64 bits of nanoseconds reach.
inline constexpr int first_year = 1678;
inline constexpr int last_year = 2261;

/// Two-digit years run from 1969 to 2068, as in POSIX.
constexpr int full_year(int year) { return year >= 100 ? year : year + (year >= 69 ? 1900 : 2000); }

/// Nanoseconds from 1970 to the start of a day, if there is such a day within reach.
std::optional<std::int64_t> midnight(int year, int month, int day);

/// "2024-01-31T08:00:00", with the fraction of a second if there is one.
std::string format_date_time(std::int64_t nanoseconds);

}  // namespace kalta::io
