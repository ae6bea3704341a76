#pragma once

#include <limits>

namespace kalta {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr double square(double x) { return x * x; }

}  // namespace kalta
