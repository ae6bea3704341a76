#pragma once

#include <span>

#include "profile/nearest.hpp"
#include "profile/noise.hpp"

namespace kalta::profile {

/// Bounds the rounding error of every sweep, and gives each window the cheapest grade at which that
/// error is small beside the distance that it must beat.
///
/// Returns the reach that the bounds hold for. It is lower than `tallest` if that pays: short
/// strips start more diagonals, but leave a loud stretch behind sooner.
Reach grade_windows(Join& join, std::span<const Nearest> nearest, Reach tallest);

}  // namespace kalta::profile
