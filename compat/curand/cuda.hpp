#pragma once

// The little that this library asks of CUDA itself. Without CUDA, both fail.

#include <cstddef>
#include <optional>

namespace kalta::curand {

/// The calling thread's current device.
std::optional<int> current_cuda_device();

bool copy_to_cuda(void* to, const void* from, std::size_t bytes);

}  // namespace kalta::curand
