#include "backend/join/channel_searcher.hpp"

namespace kalta::join {

kernels::Layout ChannelTile::layout(std::int64_t tallest, std::int32_t width) const {
  const std::int64_t rows = sides[0].size() - kernels::LEAD_WINDOWS;
  kernels::Layout layout{.height =
                             static_cast<std::int32_t>(divide_up(rows, divide_up(rows, tallest)))};
  lay_blocks(layout, sides[1].size() - kernels::LEAD_WINDOWS, width);
  exclude(layout, excluded);
  return layout;
}

std::vector<kernels::Exchange> sorting_network(const kernels::ChannelRule& rule) {
  std::vector<kernels::Exchange> network;
  const int size = rule.count - rule.included;
  for (int run = 1; run < size; run *= 2) {
    for (int gap = run; gap > 0; gap /= 2) {
      for (int base = gap % run; base + gap < size; base += 2 * gap) {
        for (int i = base; i < std::min(base + gap, size - gap); ++i) {
          if (i / (2 * run) == (i + gap) / (2 * run))
            network.push_back({rule.included + i, rule.included + i + gap});
        }
      }
    }
  }
  return network;
}

}  // namespace kalta::join
