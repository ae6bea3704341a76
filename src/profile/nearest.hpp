#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "kernels/profile/side.h"

namespace kalta::profile {

/// The best neighbour so far of each slot of the first series. With the list of finished tiles it
/// is a job's whole state. Merging keeps the least (key, neighbour), so tiles merge in any order,
/// and twice does no harm.
struct Nearest {
  /// The key of a window that has no neighbour yet.
  static constexpr std::int64_t unbounded = (std::int64_t{1} << kernels::KEY_BITS) - 1;
  /// The key of a window that needs no search: a gap, or one that nothing can improve.
  static constexpr std::int64_t settled = -1;

  detail::Array<std::int64_t> key;
  /// A slot of the second series, or -1.
  detail::Array<std::int64_t> neighbour;

  /// Writes the ranks of a tile's side, which starts at slot `first`; the other starts at
  /// `other_first`. Returns whether any of the windows seeks a neighbour.
  bool to_ranks(std::int64_t first, std::int64_t other_first, std::span<std::uint64_t> ranks) const;

  /// Takes in those ranks after a search.
  void merge(std::int64_t first, std::int64_t other_first, std::span<const std::uint64_t> ranks);
};

}  // namespace kalta::profile
