#pragma once

#include <cstdint>
#include <vector>

#include "detect/series.hpp"

namespace kalta::detect {

/// From `sample` on, the series' habits come `slots` earlier.
struct ClockShift {
  std::int64_t sample = 0;
  std::int64_t slots = 0;
};

/// The changes of the clocks that the series follows. A load follows the clock on the wall and a
/// temperature the sun, however their times are written, so only the values can tell.
std::vector<ClockShift> find_clock_shifts(const Series& series);

}  // namespace kalta::detect
