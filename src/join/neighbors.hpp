#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "kernels/join/side.h"
#include "runtime/array.hpp"

namespace kalta::join {

struct Neighbor {
  std::int64_t key;
  /// -1 in an entry that only holds the key to beat.
  std::int64_t slot;

  auto operator<=>(const Neighbor&) const = default;
};

/// The `k` best neighbors so far of each slot, by key. Merging keeps the least (key, slot), so
/// tiles merge in any order, and twice does no harm.
class Neighbors {
 public:
  /// The key of a window that any neighbor would improve.
  static constexpr std::int64_t unbounded = (std::int64_t{1} << kernels::KEY_BITS) - 1;
  /// The key of a window that needs no search: a gap, or one that nothing can improve.
  static constexpr std::int64_t settled = -1;

  /// Each slot must then be given its key to beat.
  Neighbors(std::int64_t k, std::int64_t slots) : k_(k), found_(k * slots) {}

  void start_from(std::int64_t i, std::int64_t key) {
    std::fill_n(found_.begin() + i * k_, k_, Neighbor{key, -1});
  }

  /// In order.
  [[nodiscard]] std::span<const Neighbor> found(std::int64_t i) const {
    return std::span(found_).subspan(i * k_, k_);
  }
  [[nodiscard]] std::int64_t key_to_beat(std::int64_t i) const { return found(i).back().key; }

  void offer(std::int64_t i, Neighbor neighbor);

  /// Writes the ranks of a tile's side, which starts at slot `first`; the other is the slots from
  /// `other_first` to `other_end`. Returns whether any of the windows seeks a neighbor.
  bool to_ranks(std::int64_t first, std::int64_t other_first, std::int64_t other_end,
                std::span<std::uint64_t> ranks) const;

  /// Takes in those ranks after a search.
  void merge(std::int64_t first, std::int64_t other_first, std::span<const std::uint64_t> ranks);

 private:
  std::int64_t k_;
  runtime::Array<Neighbor> found_;
};

}  // namespace kalta::join
