#pragma once

#include <cstdint>
#include <span>

#include "kernels/profile/filter.h"
#include "profile/nearest.hpp"
#include "profile/windows.hpp"

namespace kalta::profile {

/// The largest block that any sweep of a job will use, which sets how far back its error reaches.
struct Reach {
  std::int32_t height = 0;
  std::int32_t width = 0;
};

enum class Arithmetic { float32, float64, float64_tensor };

kernels::Precision precision_of(Arithmetic arithmetic, const Metric& metric, Reach reach);

/// Bounds the rounding error of every sweep, and gives each window the cheapest grade at which that
/// error is small beside the distance that it must beat.
void grade_windows(Join& join, std::span<const Nearest> seeds, Reach reach);

}  // namespace kalta::profile
