#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "core/monitor.hpp"
#include "profile/windows.hpp"

namespace kalta::profile {

struct Neighbour {
  std::int64_t key;
  /// -1 in an entry that only holds the key to beat.
  std::int64_t slot;

  auto operator<=>(const Neighbour&) const = default;
};

/// The `k` best neighbours so far of each slot, in one direction of a join. With the list of tiles
/// left it is a job's whole state. Merging keeps the least (key, slot), so tiles merge in any
/// order, and twice does no harm.
///
/// A search must beat the worst seed by 4e-7, so it passes over ties with it, and a window whose
/// seeds are that close needs none. It is the engine's only tolerance. As the seeds depend on the
/// series alone, so does the result.
class Nearest {
 public:
  /// The key of a window that has too few seeds.
  static constexpr std::int64_t unbounded = (std::int64_t{1} << kernels::KEY_BITS) - 1;
  /// The key of a window that needs no search: a gap, or one that nothing can improve.
  static constexpr std::int64_t settled = -1;

  /// `seeds` has `k` slots, or -1, for each slot.
  Nearest(const Direction& direction, detail::Array<std::int64_t> seeds, detail::Monitor& monitor);

  [[nodiscard]] std::span<const std::int64_t> seeds(std::int64_t i) const {
    return std::span(seeds_).subspan(i * k_, k_);
  }
  /// What the search has added to them, in order.
  [[nodiscard]] std::span<const Neighbour> found(std::int64_t i) const {
    return std::span(found_).subspan(i * k_, k_);
  }
  [[nodiscard]] std::int64_t key_to_beat(std::int64_t i) const { return found(i).back().key; }

  void offer(std::int64_t i, Neighbour neighbour);

  /// Writes the ranks of a tile's side, which starts at slot `first`; the other is the slots from
  /// `other_first` to `other_end`. Returns whether any of the windows seeks a neighbour.
  bool to_ranks(std::int64_t first, std::int64_t other_first, std::int64_t other_end,
                std::span<std::uint64_t> ranks) const;

  /// Takes in those ranks after a search.
  void merge(std::int64_t first, std::int64_t other_first, std::span<const std::uint64_t> ranks);

 private:
  std::int64_t k_;
  detail::Array<std::int64_t> seeds_;
  detail::Array<Neighbour> found_;
};

/// The distance within which a window's seeds leave nothing to search for.
double close_enough(const Join& join);

}  // namespace kalta::profile
