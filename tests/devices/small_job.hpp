#pragma once

#include <vector>

#include "backend/portable/run.hpp"

namespace kalta::testing {

/// Whether a small batch gets the right answer on a device.
inline bool computes(const Device& device) {
  const std::vector<double> values = {1, 5};
  const std::vector<SeriesView> batch(64, values);
  const kernels::Rows rows =
      kernels::run(kernels::KernelId::mean_and_deviation, batch, {}, {.device = device});
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (rows[row][0] != 3 || rows[row][1] != 2) return false;
  }
  return true;
}

}  // namespace kalta::testing
