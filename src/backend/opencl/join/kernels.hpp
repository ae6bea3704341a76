#pragma once

#include <cstdint>
#include <memory>

#include "backend/join/gpu_kernels.hpp"
#include "kalta/device.hpp"

namespace kalta::opencl {

/// The join's kernels with `bytes` of memory of their own.
std::unique_ptr<join::GpuKernels> make_join_kernels(const Device& device, std::int64_t bytes);

}  // namespace kalta::opencl
