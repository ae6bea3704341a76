#pragma once

#include "detect/series.hpp"
#include "table/grid.hpp"

namespace kalta::scanning {

using tables::Grid;

/// The length of a slot for rows `step` seconds apart: that step, or nearly, as a whole fraction of
/// a day. So series with about the same step get the same slots.
double slot_seconds_for(double step);

/// When the samples of `grid` were taken, in slots of so many seconds.
detect::Clock make_clock(const Grid& grid, const Timeline& timeline, double slot_seconds);

}  // namespace kalta::scanning
