#pragma once

#include <cstdint>
#include <memory>

#include "kalta/device.hpp"
#include "profile/gpu_kernels.hpp"

namespace kalta::opencl {

/// The matrix-profile kernels with `bytes` of memory of their own.
std::unique_ptr<profile::GpuKernels> make_profile_kernels(const Device& device, std::int64_t bytes);

}  // namespace kalta::opencl
