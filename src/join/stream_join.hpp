#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "backend/join/neighbor_lists.hpp"
#include "join/growing_windows.hpp"
#include "kalta/search.hpp"

namespace kalta::join {

/// Compares each new window of a stream with those from `least_lag` to `greatest_lag` before it, by
/// taking one more step along each diagonal.
class StreamJoin {
 public:
  StreamJoin(GrowingWindows windows, std::int64_t k, std::int64_t least_lag,
             std::int64_t greatest_lag);

  /// See GrowingWindows.
  void set_exponent(int exponent);
  /// Adds windows without comparing them.
  void extend(std::span<const double> values);
  /// Drops the windows before this position, once that is worth the copying.
  void forget_before(std::int64_t position);

  /// Compares the windows from slot `first` on. With `both_ways` it updates every list, and
  /// otherwise only `left`.
  void compare_from(std::int64_t first, bool both_ways);
  /// Finds the nearest of `slot` again, now that those before slot `first` have left the history.
  void replace_lost(std::int64_t slot, std::int64_t first);
  /// The slots from `first` on that have a neighbor before it.
  [[nodiscard]] std::vector<std::int64_t> bereft_from(std::int64_t first) const;

  [[nodiscard]] const GrowingWindows& windows() const { return windows_; }
  [[nodiscard]] std::int64_t slot_of(std::int64_t position) const { return position - slot_zero_; }
  [[nodiscard]] std::int64_t position_of(std::int64_t slot) const { return slot + slot_zero_; }
  /// Gives the first window this position. Call it before any is added.
  void begin_at(std::int64_t position) { slot_zero_ = position - GrowingWindows::lead; }
  /// Makes the next step of each walk measure its pair.
  void break_walks() { walks_.clear(); }
  /// Call it after changing `right` from outside.
  void reset_limits(std::int64_t first, std::int64_t end);

  /// One neighbor each on the left, and k in the others. Distances are in the engine's units, and
  /// indices are positions in the stream.
  NeighborLists left;
  NeighborLists right;
  NeighborLists nearest;

 private:
  class Arrivals;
  class Succession;

  /// The earlier windows that will be among a window's nearest once older ones have left.
  struct Reserve {
    std::vector<Match> windows;
    /// False if farther ones were dropped to bound the memory.
    bool is_complete = true;
  };

  bool draw_on_reserve(std::int64_t slot, std::int64_t first);

  GrowingWindows windows_;
  std::int64_t least_lag_;
  std::int64_t greatest_lag_;
  std::int64_t slot_zero_ = -GrowingWindows::lead;
  /// A pair must reach one of these to matter.
  std::vector<double> row_limits_;
  std::vector<double> column_limits_;
  /// As they stand at the last window compared.
  std::vector<cpu::Walks> walks_;
  /// By position.
  std::map<std::int64_t, Reserve> reserves_;
};

}  // namespace kalta::join
