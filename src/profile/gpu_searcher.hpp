#pragma once

#include <cstdint>
#include <memory>

#include "kalta/device.hpp"
#include "profile/searcher.hpp"

namespace kalta::profile {

/// The device memory that one searcher holds.
std::int64_t gpu_searcher_bytes(const Settings& settings);

/// Searches on a CUDA or OpenCL device, for the thread that calls this.
std::unique_ptr<Searcher> make_gpu_searcher(const Device& device, const Settings& settings,
                                            bool use_tensor_cores);

}  // namespace kalta::profile
