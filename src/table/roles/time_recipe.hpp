#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/raw_table.hpp"
#include "table/roles/date_parts.hpp"
#include "table/roles/numeric_times.hpp"

namespace kalta::tables {

/// Which columns give a row its time, and how.
struct TimeRecipe {
  /// A column of timestamps, or of numbers. Numbers without a scale are steps.
  std::optional<std::size_t> main;
  std::optional<TimeScale> scale;
  /// A column of times of day, to add to a date.
  std::optional<std::size_t> clock;
  /// A whole date, or a time of day to add to `main`.
  DateParts parts;
  bool is_steps = false;
  /// Whether it holds only if the rows of a series then differ in time.
  bool is_tentative = false;

  [[nodiscard]] std::vector<std::size_t> columns() const;
  /// What one of those holds, as a phrase.
  [[nodiscard]] std::string describe(std::size_t column) const;

  /// Takes the columns' timestamps out of the table. A row without a time has no_time. Throws
  /// InvalidArgument if the order of day and month is in doubt.
  Timeline take_times(RawTable& table, std::optional<DateOrder> order, Notes& notes) const;
};

/// `summaries` are empty for the columns of numbers that may not be used. `given` is the column
/// that the user named. Throws InvalidArgument if that holds no times.
TimeRecipe find_time_recipe(const RawTable& table, std::span<const Summary> summaries,
                            std::optional<std::size_t> given);

/// Gives each row without a time the one that its neighbors leave room for, or else a neighbor's
/// own. Returns the rows of the second kind.
std::vector<std::int64_t> place_untimed_rows(Timeline& times);

}  // namespace kalta::tables
