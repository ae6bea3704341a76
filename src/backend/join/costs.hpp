#pragma once

// What the CPU's steps cost, in nanoseconds of a core with AVX2. Searches count these rather than
// read a clock, so that they take the same way on every run.

#include <cstdint>

namespace kalta::join {

inline constexpr double swept_pair_cost = 0.11;
inline constexpr double walked_pair_cost = 8;

inline double measuring_cost(std::int64_t window) { return 20 + static_cast<double>(window) / 5; }

}  // namespace kalta::join
