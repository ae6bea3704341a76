#pragma once

#include <memory>

#include "backend/join/gpu_kernels.hpp"
#include "backend/join/row_measurer.hpp"
#include "kernels/join/row_launch.h"

namespace kalta::join {

/// Places a row measurer's arrays in its one buffer.
struct RowArena : GpuLayout {
  RowArena(const RowJob& job, std::int64_t windows);

  /// Those of the series that are on the device at once.
  std::int64_t windows;
  /// The most columns of a table, or windows that are warped at once.
  std::int64_t columns;
  kernels::RowLaunch launch{};
};

/// The largest that is of use and fits. Throws DeviceUnavailable if none does.
RowArena fit_row_arena(const RowJob& job, const Device& device, std::int64_t most_bytes);

std::unique_ptr<RowMeasurer> make_gpu_row_measurer(std::unique_ptr<GpuKernels> kernels,
                                                   const RowJob& job, const RowArena& arena);

}  // namespace kalta::join
