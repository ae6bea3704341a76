#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "kalta/timeline.hpp"

namespace kalta::tables {

/// A date as it was written. Which number is the day may take the whole file to tell.
struct WrittenDate {
  enum class Form {
    settled,    ///< The fields are year, month and day.
    year_last,  ///< 01/02/2024
    unsettled,  ///< 01/02/03
  };

  std::array<int, 3> fields{};
  Form form = Form::settled;
  /// Written as 01.02.2024, which nobody reads month first.
  bool dotted = false;

  bool operator==(const WrittenDate&) const = default;
};

/// A date, a time of day, or both.
struct Timestamp {
  std::optional<WrittenDate> date;
  /// Nanoseconds since midnight.
  std::optional<std::int64_t> clock;
  /// In minutes. Of the abbreviations only UTC and GMT count, since the others are not unique.
  std::int16_t utc_offset = Timeline::no_zone;
  /// A clock of two fields, such as 08:30, is read as hours and minutes. Without a date it may be
  /// minutes and seconds, and surely is if it has a fraction.
  bool has_two_fields = false;
  bool has_fraction = false;
};

/// Reads the ISO, US, European, mail and ctime spellings. It splits the text itself, since trying
/// date::parse with each format would be many times slower than the rest of the reader. Without a
/// date, the hours may pass 24.
std::optional<Timestamp> parse_timestamp(std::string_view text);

/// The same for a column of times of day, in which 18.05.00 is no date.
std::optional<Timestamp> as_clock(const Timestamp& stamp);

}  // namespace kalta::tables
