#pragma once

#include <cstdint>
#include <memory>

#include "backend/join/gpu_kernels.hpp"
#include "kalta/device.hpp"

namespace kalta::cuda {

/// Whether the device has the team memory for a screen, and the float64 speed to follow it up.
bool can_screen(const Device& device);

/// The join's kernels with `bytes` of memory and a stream of their own.
std::unique_ptr<join::GpuKernels> make_join_kernels(const Device& device, std::int64_t bytes);

}  // namespace kalta::cuda
