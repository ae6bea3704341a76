#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/table.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/tally.hpp"
#include "table/cells/timestamp.hpp"

namespace kalta::tables {

/// In a timeline that is still being made, a row without a time.
inline constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();

/// A row's time on its own clock.
inline std::int64_t local_time(const Timeline& times, std::size_t row) {
  const bool has_zone =
      row < times.utc_offsets.size() && times.utc_offsets[row] != Timeline::no_zone;
  return times.nanoseconds[row] + (has_zone ? times.utc_offsets[row] * nanoseconds_per_minute : 0);
}

/// Gathers a column's timestamps, and settles the order of day and month once it has seen them all.
class TimeColumn {
 public:
  /// For dates, or for times of day alone.
  TimeColumn(bool has_dates, Unit unit) : unit_(unit) { times_.has_dates = has_dates; }
  /// For times that are known already.
  explicit TimeColumn(Timeline times)
      : unit_(Unit::row), is_typed_(true), times_(std::move(times)) {}

  /// The cell's timestamp, if it is of this column's kind.
  [[nodiscard]] std::optional<Timestamp> parse(std::string_view cell) const;
  void add(const std::optional<Timestamp>& stamp, std::string_view cell, std::int64_t line);
  /// Adds the rows of a later piece of the text.
  void append(const TimeColumn& later, std::int64_t lines_before);
  void reserve(std::int64_t rows);

  [[nodiscard]] bool has_dates() const { return times_.has_dates; }
  /// Whether any row is at another time of day than midnight.
  [[nodiscard]] bool has_clock() const;
  /// Whether no time is much over a day.
  [[nodiscard]] bool is_within_a_day() const;
  /// Whether many of the first rows have the time of the row before.
  [[nodiscard]] bool repeats_first_rows() const;
  [[nodiscard]] std::int64_t untimed_rows() const;
  /// Among up to `count` rows spread over the column, how many distinct times there are.
  [[nodiscard]] std::int64_t distinct_among(std::int64_t count) const;
  /// The order of day and month, if only one fits the dates.
  [[nodiscard]] std::optional<DateOrder> proven_order() const;
  /// Whether its dates are written so that the order matters.
  [[nodiscard]] bool needs_order() const { return !days_.empty(); }
  /// Why the first row without a time has none.
  [[nodiscard]] std::string first_fault() const;

  /// A row without a time has no_time. Throws InvalidArgument if no order of day and month fits, or
  /// more than one.
  Timeline finish(std::optional<DateOrder> order, std::vector<std::string>& notes) &&;
  /// The same for times of day that stand alone, which count their midnights. The column's `name`
  /// may say whether 08:30 is hours and minutes.
  Timeline finish_alone(std::string_view name, std::vector<std::string>& notes) &&;

 private:
  /// Consecutive rows with a date whose order is not known yet.
  struct Day {
    WrittenDate date;
    std::int64_t first_row;
    std::int64_t end_row;
    std::int64_t line;
  };

  std::optional<std::int64_t> start_of(const WrittenDate& date, std::int64_t line);
  [[nodiscard]] std::pair<std::int64_t, std::array<int, 3>> written(std::int64_t row) const;
  [[nodiscard]] std::vector<DateOrder> plausible_orders() const;
  [[nodiscard]] std::vector<DateOrder> fitting_orders(std::vector<DateOrder> orders) const;
  [[nodiscard]] bool is_minutes_and_seconds(std::string_view name) const;

  Unit unit_;
  bool is_typed_ = false;
  Timeline times_;
  std::vector<Day> days_;
  WrittenDate last_date_;
  std::optional<std::int64_t> last_midnight_;
  Tally faults_;
  Tally two_fields_;
  bool has_fraction_ = false;
  bool has_three_fields_ = false;
};

/// As the command spells it, such as "day-first".
std::string name_of(DateOrder order);

}  // namespace kalta::tables
