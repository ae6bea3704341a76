#pragma once

// Where the lanes of XORWOW, MRG32K3A and Philox start, and the jumps along them.

#include <vector>

#include "random/settings.hpp"

namespace kalta::random {

/// Every lane's state at the offset, laid out as lane_address says.
std::vector<u32> seed_lanes(const Settings& settings);

/// The most draws that one job may take from a lane.
inline constexpr u32 max_lane_draws = 1U << 18;

/// What jump_lane needs for each multiple of JUMP_STRIDE under max_lane_draws. Empty for Philox.
const std::vector<u32>& jump_table(Family family);

}  // namespace kalta::random
