#pragma once

#include <span>

#include "join/nearest.hpp"
#include "join/noise.hpp"

namespace kalta::join {

/// Bounds the rounding error of every sweep, and gives each window the cheapest grade at which that
/// error is small beside the distance that it must beat.
///
/// Returns the reach that the bounds hold for. It is lower than `tallest` if that pays: short
/// strips start more diagonals, but leave a loud stretch behind sooner.
///
/// `main` and `others` are the windows that will be swept: the join's series, or their two parts.
/// Only `main` decides the reach.
Reach grade_windows(const Join& join, std::span<const Nearest> nearest, std::span<Windows> main,
                    std::span<Windows> others, Reach tallest);

/// The same for a tally: float64 wherever the error in a square is within `allowed`.
Reach grade_for_tally(Join& join, double allowed, Reach tallest);

}  // namespace kalta::join
