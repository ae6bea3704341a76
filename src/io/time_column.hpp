#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/timestamp.hpp"
#include "kalta/table.hpp"

namespace kalta::io {

/// Gathers a column's timestamps, and settles the order of day and month once it has seen them all.
class TimeColumn {
 public:
  /// `line` is for messages.
  void add(const Timestamp& stamp, std::int64_t line);

  /// Throws InvalidArgument if a date does not exist, or if more than one order fits. If the dates
  /// prove an order, `order` receives it.
  Timeline finish(std::optional<DateOrder>& order, std::vector<std::string>& notes) &&;

 private:
  /// Consecutive rows with the same date.
  struct Day {
    WrittenDate date;
    std::int64_t first_row;
    std::int64_t line;
  };

  [[nodiscard]] std::vector<DateOrder> plausible_orders() const;
  [[nodiscard]] std::vector<DateOrder> fitting_orders(std::vector<DateOrder> orders) const;
  void count_midnights();

  std::vector<Day> days_;
  Timeline times_;
  std::int64_t zoned_rows_ = 0;
};

}  // namespace kalta::io
