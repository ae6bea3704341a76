#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::tables {

/// Where time does not simply go on by a step. A position is that of the row after the break.
struct Breaks {
  /// In the unit of the times; 0 if they never advance.
  double step = 0;
  bool is_steady = true;
  /// How many rows have the time of the row before.
  std::int64_t repeats = 0;
  std::vector<std::int64_t> holes;
  /// Pauses that recur by the day or the week, holidays like them, and pauses between even bursts.
  std::vector<std::int64_t> closures;
};

/// `times` do not fall. `clock` has the same rows on their own clocks, or is empty without dates.
Breaks find_breaks(std::span<const std::int64_t> times, std::span<const std::int64_t> clock);

}  // namespace kalta::tables
