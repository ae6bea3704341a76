#include <algorithm>

#include "backend/cuda/process.hpp"

namespace kalta::cuda {

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

}  // namespace kalta::cuda
