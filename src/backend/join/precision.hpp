#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/join/filter.h"

namespace kalta::join {

/// The largest block that any sweep of a job will use, which sets how far back its error reaches.
struct Reach {
  std::int32_t height = 0;
  std::int32_t width = 0;
};

/// No reach is lower, unless the series is shorter.
inline constexpr std::int32_t shortest_height = 128;

enum class Arithmetic { float32, float64, float64_tensor };

/// How many times a plain sum is rounded, each counted at the size of the sum.
inline double plain_roundings(double window, Reach reach) {
  return (2 + 8 / window) * (reach.height + 1) + window + 16;
}

inline kernels::Precision precision_of(Arithmetic arithmetic, const kernels::Metric& metric,
                                       Reach reach) {
  // float64 is charged 8 times its roundoff, as the statistics it reads are rounded as much as its
  // sums. On tensor cores thresholds up to 16 times the sum pass through it as well.
  const bool single = arithmetic == Arithmetic::float32;
  const bool tensor = arithmetic == Arithmetic::float64_tensor;
  const double unit = single ? 0x1p-24 : tensor ? 0x1p-46 : 0x1p-50;
  return {.root_unit = std::sqrt(unit),
          .tiny = single ? 0x1p-40 : 0x1p-450,
          .limit = single ? 0x1p40 : 0x1p450,
          .growth = unit * plain_roundings(metric.window, reach) * (metric.normalize ? 1 : 5),
          .sums_thresholds = tensor ? 1 : 0};
}

}  // namespace kalta::join
