#include "join/neighbors.hpp"

#include <algorithm>

namespace kalta::join {

using kernels::LEAD_WINDOWS;
using kernels::POSITION_MASK;

void Neighbors::offer(std::int64_t i, Neighbor neighbor) {
  const std::span<Neighbor> row = std::span(found_).subspan(i * k_, k_);
  const auto place = std::ranges::lower_bound(row, neighbor);
  if (place == row.end() || *place == neighbor) return;
  std::copy_backward(place, row.end() - 1, row.end());
  *place = neighbor;
}

// A neighbor from outside the tile is given position 0 if it should win ties, and POSITION_MASK if
// it should lose them. No window of the tile has either.

bool Neighbors::to_ranks(std::int64_t first, std::int64_t other_first, std::int64_t other_end,
                         std::span<std::uint64_t> ranks) const {
  std::fill_n(ranks.begin(), LEAD_WINDOWS * k_, 0);
  std::uint64_t any = 0;
  for (std::int64_t at = LEAD_WINDOWS * k_; at < std::ssize(ranks); ++at) {
    const auto [key, slot] = found_[first * k_ + at];
    const std::int64_t position = slot < other_first + LEAD_WINDOWS ? 0
                                  : slot < other_end                ? slot - other_first
                                                                    : std::int64_t{POSITION_MASK};
    ranks[at] = key == settled ? 0 : kernels::rank_of(key, position);
    any |= ranks[at];
  }
  return any != 0;
}

void Neighbors::merge(std::int64_t first, std::int64_t other_first,
                      std::span<const std::uint64_t> ranks) {
  for (std::int64_t i = LEAD_WINDOWS; i * k_ < std::ssize(ranks); ++i) {
    for (const std::uint64_t rank : ranks.subspan(i * k_, k_)) {
      const auto position = static_cast<std::int64_t>(rank & POSITION_MASK);
      if (position == 0 || position == POSITION_MASK) continue;
      offer(first + i,
            {static_cast<std::int64_t>(rank >> kernels::POSITION_BITS), other_first + position});
    }
  }
}

}  // namespace kalta::join
