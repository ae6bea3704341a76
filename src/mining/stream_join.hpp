#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "kalta/search.hpp"
#include "mining/neighbor_lists.hpp"
#include "mining/tape.hpp"

namespace kalta::mining {

/// Compares each new window of a tape with those from `least_lag` to `greatest_lag` before it, by
/// taking one more step along each diagonal.
class StreamJoin {
 public:
  StreamJoin(Tape tape, std::int64_t k, std::int64_t least_lag, std::int64_t greatest_lag);

  /// Adds windows without comparing them.
  void extend(std::span<const double> values);
  /// Drops the windows before this position, once that is worth the copying.
  void forget_before(std::int64_t position);

  /// Compares the windows from slot `first` on. With `both_ways` it updates every list, and
  /// otherwise only `left`; it may then cut the work into `parts` for the threads of the arena.
  void compare_from(std::int64_t first, bool both_ways, std::int64_t parts);
  /// Finds the nearest of `slot` again, now that those before slot `first` have left the history.
  void replace_lost(std::int64_t slot, std::int64_t first, detail::Monitor& monitor);

  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] std::int64_t slot_of(std::int64_t position) const { return position - slot_zero_; }
  [[nodiscard]] std::int64_t position_of(std::int64_t slot) const { return slot + slot_zero_; }
  /// Gives the first window this position. Call it before any is added.
  void begin_at(std::int64_t position) { slot_zero_ = position - Tape::lead; }
  /// Makes the next step of each walk measure its pair.
  void break_walks() { walks_.clear(); }
  /// Call it after changing `right` from outside.
  void reset_ceilings(std::int64_t first, std::int64_t end);

  /// One neighbour each on the left, and k in the others.
  NeighborLists left;
  NeighborLists right;
  NeighborLists nearest;

 private:
  class Sweep;
  class Succession;

  /// The earlier windows that will be among a window's nearest once older ones have left.
  struct Reserve {
    std::vector<Match> windows;
    /// False if farther ones were dropped to bound the memory.
    bool is_complete = true;
  };

  bool draw_on_reserve(std::int64_t slot, std::int64_t first);

  Tape tape_;
  std::int64_t least_lag_;
  std::int64_t greatest_lag_;
  std::int64_t slot_zero_ = -Tape::lead;
  /// A walk's sum must be under one of these for its pair to matter.
  std::vector<double> row_ceiling_;
  std::vector<double> column_ceiling_;
  /// As they stand at the last window compared.
  std::vector<cpu::Walks> walks_;
  /// By position.
  std::map<std::int64_t, Reserve> reserves_;
};

}  // namespace kalta::mining
