#pragma once

#include "core/monitor.hpp"
#include "profile/nearest.hpp"
#include "profile/windows.hpp"

namespace kalta::profile {

/// A first neighbour for each window, from a few diagonals, and the final one for constant windows.
///
/// Each key is then lowered by 4e-7, so that the search passes over ties with the seed, and a
/// window whose seed is that close needs no search. It is the engine's only tolerance. As the seeds
/// depend on the series alone, so does the result.
Nearest seed(const Join& join, detail::Monitor& monitor);

}  // namespace kalta::profile
