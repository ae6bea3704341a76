#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kalta::tables {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr std::int64_t nanoseconds_per_minute = 60 * nanoseconds_per_second;
inline constexpr std::int64_t nanoseconds_per_hour = 60 * nanoseconds_per_minute;
inline constexpr std::int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

/// The years that 64 bits of nanoseconds reach.
inline constexpr int first_year = 1678;
inline constexpr int last_year = 2261;

/// Two-digit years run from 1969 to 2068, as in POSIX.
constexpr int full_year(int year) { return year >= 100 ? year : year + (year >= 69 ? 1900 : 2000); }

/// Nanoseconds from 1970 to the start of a day, if there is such a day within reach.
std::optional<std::int64_t> midnight(int year, int month, int day);

/// The year, month and day of a day of the year, from 1, if the year has so many.
std::optional<std::array<int, 3>> ordinal_date(int year, int day);

/// The same for a week of ISO 8601 and a day in it, from 1 for Monday.
std::optional<std::array<int, 3>> week_date(int year, int week, int day);

/// The minutes by which a zone such as "Europe/Paris" or "+01:00" is ahead of UTC at each of the
/// times. Nothing if the machine does not know the zone.
std::optional<std::vector<std::int16_t>> utc_offsets_in(const std::string& zone,
                                                        std::span<const std::int64_t> nanoseconds);

/// "2024-01-31T08:00:00", with the fraction of a second if there is one.
std::string format_date_time(std::int64_t nanoseconds);

}  // namespace kalta::tables
