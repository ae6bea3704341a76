#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "table/raw_table.hpp"
#include "table/roles/column_names.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {

/// The columns of numbers that each hold a part of a date or of a time of day.
class DateParts {
 public:
  std::optional<std::size_t>& operator[](DatePart part) {
    return columns_.at(static_cast<int>(part));
  }
  std::optional<std::size_t> operator[](DatePart part) const {
    return columns_.at(static_cast<int>(part));
  }

  [[nodiscard]] std::vector<std::size_t> columns() const;
  [[nodiscard]] bool has_days() const {
    return (*this)[DatePart::day] || (*this)[DatePart::day_of_year];
  }
  /// Since 1970, or without a year since midnight; no_time if the parts make none.
  [[nodiscard]] std::int64_t time_of(const RawTable& table, std::int64_t row) const;

 private:
  std::array<std::optional<std::size_t>, static_cast<int>(DatePart::hour_and_minute) + 1> columns_;
};

/// Whether the values are within the range of that part.
bool fits_date_part(const Summary& summary, DatePart part);

/// A year, with any finer parts: by name, or else by standing side by side and ordering the rows.
/// `summaries` are empty for the columns that may not be used.
DateParts find_date_parts(const RawTable& table, std::span<const Summary> summaries);

/// An hour, with any finer parts, for dates that repeat.
DateParts find_clock_parts(const RawTable& table, std::span<const Summary> summaries);

}  // namespace kalta::tables
