#pragma once

#include <cstdint>
#include <memory>

#include "backend/join/gpu_kernels.hpp"
#include "backend/join/searcher.hpp"
#include "backend/join/tuning.hpp"

namespace kalta::join {

std::unique_ptr<Searcher> make_gpu_searcher(std::unique_ptr<GpuKernels> kernels,
                                            const Settings& settings, const Tuning& tuning);

}  // namespace kalta::join
