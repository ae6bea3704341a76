#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "backend/join/precision.hpp"
#include "join/windows.hpp"

namespace kalta::join {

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

}  // namespace kalta::join
