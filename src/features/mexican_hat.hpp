#pragma once

#include <cstdint>
#include <vector>

namespace kalta::features {

struct Filter {
  std::vector<double> taps;
  /// The tap that meets the point whose output is wanted.
  std::int64_t middle = 0;
};

/// The filter by which PyWavelets 1.9 transforms with "mexh" at one scale.
Filter mexican_hat_filter(double scale);

}  // namespace kalta::features
