#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "runtime/array.hpp"

namespace kalta::join {

/// For each slot, the `k` nearest windows so far by a distance or a bound on it, the nearest first.
/// Of two that tie, the first to be offered stays ahead.
class NeighborLists {
 public:
  /// The lists are unwritten until they are cleared.
  explicit NeighborLists(std::int64_t k = 1, std::int64_t slots = 0)
      : k_(k), distance_(slots * k), index_(slots * k) {}

  [[nodiscard]] std::int64_t k() const { return k_; }

  /// Adds empty lists.
  void grow(std::int64_t slots) {
    distance_.resize(slots * k_, HUGE_VAL);
    index_.resize(slots * k_, -1);
  }

  /// Drops the first lists, so that every other slot falls by `count`.
  void forget(std::int64_t count) {
    distance_.erase(distance_.begin(), distance_.begin() + count * k_);
    index_.erase(index_.begin(), index_.begin() + count * k_);
  }

  void clear(std::int64_t slot) {
    std::fill_n(&distance_[slot * k_], k_, HUGE_VAL);
    std::fill_n(&index_[slot * k_], k_, -1);
  }

  /// Keeps the neighbor if it is among the nearest, and is not in the list already.
  void offer(std::int64_t slot, double distance, std::int64_t index) {
    const std::int64_t first = slot * k_;
    std::int64_t place = first + k_ - 1;
    if (!(distance < distance_[place]) ||
        (k_ > 1 && std::count(&index_[first], &index_[first] + k_, index) > 0))
      return;
    for (; place > first && distance < distance_[place - 1]; --place) {
      distance_[place] = distance_[place - 1];
      index_[place] = index_[place - 1];
    }
    distance_[place] = distance;
    index_[place] = index;
  }

  /// Makes a slot's list that of slot `from` of `other`, which has the same k.
  void assign(std::int64_t slot, const NeighborLists& other, std::int64_t from) {
    std::copy_n(&other.distance_[from * k_], k_, &distance_[slot * k_]);
    std::copy_n(&other.index_[from * k_], k_, &index_[slot * k_]);
  }

  [[nodiscard]] double farthest(std::int64_t slot) const { return distance_[(slot + 1) * k_ - 1]; }

  // Those of all the lists from `slot` on.
  [[nodiscard]] std::span<double> distances(std::int64_t slot) {
    return std::span(distance_).subspan(slot * k_);
  }
  [[nodiscard]] std::span<const double> distances(std::int64_t slot) const {
    return std::span(distance_).subspan(slot * k_);
  }
  [[nodiscard]] std::span<std::int64_t> indices(std::int64_t slot) {
    return std::span(index_).subspan(slot * k_);
  }
  [[nodiscard]] std::span<const std::int64_t> indices(std::int64_t slot) const {
    return std::span(index_).subspan(slot * k_);
  }

  [[nodiscard]] runtime::Array<std::int64_t> release_indices() && { return std::move(index_); }

 private:
  std::int64_t k_;
  runtime::Array<double> distance_;
  runtime::Array<std::int64_t> index_;
};

}  // namespace kalta::join
