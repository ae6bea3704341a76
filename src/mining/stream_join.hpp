#pragma once

#include <cstdint>
#include <span>
#include <vector>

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
  /// Finds the nearest of `slot` again, among the slots from `first` on.
  void search_again(std::int64_t slot, std::int64_t first);

  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] std::int64_t slot_of(std::int64_t position) const { return position - slot_zero_; }
  [[nodiscard]] std::int64_t position_of(std::int64_t slot) const { return slot + slot_zero_; }
  /// Gives the first window this position. Call it before any is added.
  void begin_at(std::int64_t position) { slot_zero_ = position - Tape::lead; }
  /// Makes the next step of each walk measure its pair.
  void break_walks() { walks_.clear(); }
  /// Call it after changing `nearest` or `right` from outside.
  void reset_ceilings(std::int64_t first, std::int64_t end);

  NeighborLists left;
  NeighborLists right;
  NeighborLists nearest;

 private:
  class Sweep;

  Tape tape_;
  std::int64_t least_lag_;
  std::int64_t greatest_lag_;
  std::int64_t slot_zero_ = -Tape::lead;
  /// A walk's sum must be under one of these for its pair to matter.
  std::vector<double> row_ceiling_;
  std::vector<double> column_ceiling_;
  /// As they stand at the last window compared.
  std::vector<cpu::Walks> walks_;
};

}  // namespace kalta::mining
