#pragma once

#include <vector>

#include "kalta/statistics.hpp"

namespace kalta::testing {

/// Whether a small batch gets the right answer on a device.
inline bool computes(const Device& device) {
  const std::vector<double> values = {1, 5};
  const std::vector<SeriesView> batch(64, values);
  const statistics::Moments moments = statistics::moments(batch, {.device = device});
  return moments.mean == std::vector(batch.size(), 3.0) &&
         moments.variance == std::vector(batch.size(), 4.0);
}

}  // namespace kalta::testing
