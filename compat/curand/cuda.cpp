#include "cuda.hpp"

#if KALTA_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace kalta::curand {

#if KALTA_HAS_CUDA

std::optional<int> current_cuda_device() {
  int ordinal = 0;
  return cudaGetDevice(&ordinal) == cudaSuccess ? std::optional(ordinal) : std::nullopt;
}

bool copy_to_cuda(void* to, const void* from, std::size_t bytes) {
  // The copy may still be under way when cudaMemcpy returns, and other streams do not wait for it.
  return cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice) == cudaSuccess &&
         cudaStreamSynchronize(nullptr) == cudaSuccess;
}

#else

std::optional<int> current_cuda_device() { return {}; }

bool copy_to_cuda(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { return false; }

#endif

}  // namespace kalta::curand
