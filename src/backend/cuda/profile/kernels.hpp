#pragma once

#include <cstdint>
#include <memory>

#include "kalta/device.hpp"
#include "profile/gpu_kernels.hpp"

namespace kalta::cuda {

/// Whether the device has the team memory for a screen, and the float64 speed to follow it up.
bool can_screen(const Device& device);

/// The matrix-profile kernels with `bytes` of memory and a stream of their own.
std::unique_ptr<profile::GpuKernels> make_profile_kernels(const Device& device, std::int64_t bytes);

}  // namespace kalta::cuda
