#pragma once

#include <cstdint>
#include <memory>

#include "kalta/device.hpp"
#include "profile/searcher.hpp"
#include "profile/tuning.hpp"

namespace kalta::profile {

bool can_screen(const Device& device);

/// Searches on a CUDA or OpenCL device, for the thread that calls this.
std::unique_ptr<Searcher> make_gpu_searcher(const Device& device, const Settings& settings,
                                            const Tuning& tuning);

}  // namespace kalta::profile
