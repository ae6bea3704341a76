#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "kernels/profile/filter.h"
#include "profile/windows.hpp"

namespace kalta::profile {

/// The largest block that any sweep of a job will use, which sets how far back its error reaches.
struct Reach {
  std::int32_t height = 0;
  std::int32_t width = 0;
};

/// No reach is lower, unless the series is shorter.
inline constexpr std::int32_t shortest_height = 128;

enum class Arithmetic { float32, float64, float64_tensor };

kernels::Precision precision_of(Arithmetic arithmetic, const Metric& metric, Reach reach);

/// Bounds the rounding error that a sweep can hold at each block of a series' windows.
class NoiseBound {
 public:
  /// Of NOISE_BLOCK windows, or of several such blocks.
  struct Summary {
    double steps = 0;
    double greatest_norm = 0;
    double least_mean = std::numeric_limits<double>::infinity();
    double greatest_mean = -std::numeric_limits<double>::infinity();

    void add(const Summary& other) {
      steps += other.steps;
      greatest_norm = std::max(greatest_norm, other.greatest_norm);
      least_mean = std::min(least_mean, other.least_mean);
      greatest_mean = std::max(greatest_mean, other.greatest_mean);
    }
  };

  NoiseBound(const Windows& windows, const Metric& metric);

  [[nodiscard]] std::int64_t blocks() const { return std::ssize(blocks_); }
  [[nodiscard]] double noise(std::int64_t block, Reach reach) const;

 private:
  Metric metric_;
  std::vector<Summary> blocks_;
};

}  // namespace kalta::profile
