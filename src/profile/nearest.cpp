#include "profile/nearest.hpp"

#include <algorithm>
#include <utility>

namespace kalta::profile {

using kernels::LEAD_WINDOWS;
using kernels::POSITION_MASK;

// A neighbour from outside the tile is given position 0 if it should win ties, and POSITION_MASK if
// they are for the merge to settle. No window of the tile has either.

bool Nearest::to_ranks(std::int64_t first, std::int64_t other_first,
                       std::span<std::uint64_t> ranks) const {
  std::fill_n(ranks.begin(), LEAD_WINDOWS, 0);
  std::uint64_t any = 0;
  for (std::int64_t i = LEAD_WINDOWS; i < std::ssize(ranks); ++i) {
    const bool wins_ties = neighbour[first + i] < other_first + LEAD_WINDOWS;
    ranks[i] = key[first + i] == settled
                   ? 0
                   : kernels::rank_of(key[first + i], wins_ties ? 0 : POSITION_MASK);
    any |= ranks[i];
  }
  return any != 0;
}

void Nearest::merge(std::int64_t first, std::int64_t other_first,
                    std::span<const std::uint64_t> ranks) {
  for (std::int64_t i = LEAD_WINDOWS; i < std::ssize(ranks); ++i) {
    const auto position = static_cast<std::int64_t>(ranks[i] & POSITION_MASK);
    if (position == 0 || position == POSITION_MASK) continue;
    const std::pair found(static_cast<std::int64_t>(ranks[i] >> kernels::POSITION_BITS),
                          other_first + position);
    if (found < std::pair(key[first + i], neighbour[first + i])) {
      key[first + i] = found.first;
      neighbour[first + i] = found.second;
    }
  }
}

}  // namespace kalta::profile
