#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "core/monitor.hpp"
#include "profile/guesses.hpp"
#include "profile/windows.hpp"

namespace kalta::profile {

/// The first `k` neighbours of each slot, or -1: the best of the guesses, of a few other diagonals
/// and of the constant windows, which no search looks at. Those of a constant window are final.
detail::Array<std::int64_t> seed(const Direction& direction, std::span<const Guess> guesses,
                                 detail::Monitor& monitor);

}  // namespace kalta::profile
