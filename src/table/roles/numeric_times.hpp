#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kalta/series.hpp"
#include "kalta/timeline.hpp"

namespace kalta::tables {

/// Whether it is a time since 1970, in seconds or a thousandth, millionth or billionth of one, of
/// the years 2001 to 2065.
bool is_recent_epoch(double value);

/// How numbers stand for times.
struct TimeScale {
  enum class Form {
    compact,  ///< 20240131, or 20240131083000.
    epoch,    ///< Since 1970.
    serial,   ///< A spreadsheet's day numbers.
    elapsed,  ///< Since an unknown start.
  };

  Form form = Form::elapsed;
  double unit_seconds = 1;
  /// Times are rounded to so many nanoseconds.
  std::int64_t tick = 1;

  /// A value that is missing or out of reach gives no_time.
  [[nodiscard]] Timeline times_of(const SeriesView& values) const;
  /// A phrase, such as "holds times since 1970".
  [[nodiscard]] std::string description() const;
};

/// The scale that the size of the values, and the column's name with its unit, suggest.
std::optional<TimeScale> find_time_scale(const SeriesView& values, std::string_view name);

}  // namespace kalta::tables
