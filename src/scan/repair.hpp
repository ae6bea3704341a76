#pragma once

#include <cstdint>

#include "kalta/window.hpp"
#include "scan/grid.hpp"

namespace kalta::scanning {

/// Turns stuck runs into gaps, unless lying flat is what this series does. Returns whether it did.
bool mask_stuck_runs(Grid& grid, std::int64_t window, Notes& notes);

/// The window for what is left of the grid without its stuck runs.
WindowChoice choose_window_for(const Grid& grid);

/// Leaves the gaps alone if most windows are clear of them. Otherwise it interpolates the short
/// ones, and if that is not enough, closes them all up. Returns the share of the samples that is
/// left after closing up, or 1.
double deal_with_gaps(Grid& grid, std::int64_t window, Notes& notes);

}  // namespace kalta::scanning
