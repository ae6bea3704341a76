#pragma once

#include <cstdint>
#include <span>

#include "join/guesses.hpp"
#include "join/windows.hpp"
#include "runtime/array.hpp"
#include "runtime/monitor.hpp"

namespace kalta::join {

/// The first `k` neighbors of each slot, or -1: the best of the guesses, of a few other diagonals
/// and of the constant windows, which no search looks at. Those of a constant window are final.
runtime::Array<std::int64_t> seed(const Direction& direction, std::span<const Guess> guesses,
                                  runtime::Monitor& monitor);

}  // namespace kalta::join
