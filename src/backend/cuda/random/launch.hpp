#pragma once

#include <cuda_runtime_api.h>

#include "backend/random/launch.hpp"

namespace kalta::random {

/// Queues the kernel on the current device. The caller checks for an error.
void launch_on_cuda(const Launch& launch, cudaStream_t stream);

}  // namespace kalta::random
