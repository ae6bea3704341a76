#pragma once

#include <memory>

#include "backend/join/channel_searcher.hpp"
#include "backend/join/gpu_kernels.hpp"
#include "backend/join/searcher.hpp"
#include "kernels/join/channel_launch.h"

namespace kalta::join {

/// Places a channel searcher's arrays in its one buffer.
struct ChannelArena : GpuLayout {
  explicit ChannelArena(const Settings& settings);

  /// With all that never changes.
  kernels::ChannelLaunch launch{};
};

std::unique_ptr<ChannelSearcher> make_gpu_channel_searcher(std::unique_ptr<GpuKernels> kernels,
                                                           const Settings& settings);

}  // namespace kalta::join
