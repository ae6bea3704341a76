#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/operation.hpp"

namespace kalta::mining {

/// The channels in `include`, then the others. Refuses one that is absent or named twice.
inline std::vector<std::int64_t> included_first(const detail::Operation& operation,
                                                std::int64_t channels,
                                                const std::vector<std::int64_t>& include) {
  std::vector<bool> is_included(channels);
  for (const std::int64_t channel : include) {
    if (channel < 0 || channel >= channels || is_included[channel]) {
      operation.refuse("include holds {}; use channels from 0 to {}, each once at most", channel,
                       channels - 1);
    }
    is_included[channel] = true;
  }
  std::vector<std::int64_t> order = include;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    if (!is_included[channel]) order.push_back(channel);
  }
  return order;
}

}  // namespace kalta::mining
