#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "kalta/streaming.hpp"

namespace kalta::mining {

/// For each slot of a tape, the `k` nearest windows so far, the nearest first. Distances are in the
/// engine's units, and indices are positions in the stream.
class NeighborLists {
 public:
  static constexpr double none = std::numeric_limits<double>::infinity();

  explicit NeighborLists(std::int64_t k = 1) : k_(k) {}

  void grow(std::int64_t slots) {
    distance_.resize(slots * k_, none);
    index_.resize(slots * k_, -1);
  }
  void forget(std::int64_t count) {
    distance_.erase(distance_.begin(), distance_.begin() + count * k_);
    index_.erase(index_.begin(), index_.begin() + count * k_);
  }
  void clear(std::int64_t slot) {
    std::fill_n(&distance_[slot * k_], k_, none);
    std::fill_n(&index_[slot * k_], k_, -1);
  }

  /// Keeps the neighbour if it is among the nearest. Each may be offered only once.
  void offer(std::int64_t slot, double distance, std::int64_t index) {
    std::int64_t place = (slot + 1) * k_ - 1;
    if (!(distance < distance_[place])) return;
    for (; place > slot * k_ && distance < distance_[place - 1]; --place) {
      distance_[place] = distance_[place - 1];
      index_[place] = index_[place - 1];
    }
    distance_[place] = distance;
    index_[place] = index;
  }

  /// Offers a profile's neighbours to the slots from `first` on. `origin` is the position in the
  /// stream of the series that its indices point into.
  void offer_all(std::int64_t first, std::span<const double> distance,
                 std::span<const std::int64_t> index, std::int64_t per_window, std::int64_t origin,
                 double unit) {
    for (std::int64_t i = 0; i < std::ssize(index); ++i) {
      if (index[i] >= 0) offer(first + i / per_window, distance[i] / unit, origin + index[i]);
    }
  }

  [[nodiscard]] double farthest(std::int64_t slot) const { return distance_[(slot + 1) * k_ - 1]; }

  /// The slots from `first` on that have a neighbour before this position.
  [[nodiscard]] std::vector<std::int64_t> naming_before(std::int64_t first,
                                                        std::int64_t position) const {
    // Negative for an index from 0 to just before the position. Signs can be gathered in vectors.
    const auto sign = [&](std::int64_t at) { return (index_[at] - position) & ~index_[at]; };
    constexpr std::int64_t block = 128;
    std::vector<std::int64_t> slots;
    for (std::int64_t begin = first * k_; begin < std::ssize(index_); begin += block) {
      const std::int64_t end = std::min(begin + block, std::ssize(index_));
      std::int64_t signs = 0;
      for (std::int64_t at = begin; at < end; ++at) signs |= sign(at);
      for (std::int64_t at = begin; signs < 0 && at < end; ++at) {
        if (sign(at) < 0 && (slots.empty() || slots.back() != at / k_)) slots.push_back(at / k_);
      }
    }
    return slots;
  }

  /// Makes a slot's list that of slot `from` of `other`, which has the same k.
  void assign(std::int64_t slot, const NeighborLists& other, std::int64_t from) {
    std::copy_n(&other.distance_[from * k_], k_, &distance_[slot * k_]);
    std::copy_n(&other.index_[from * k_], k_, &index_[slot * k_]);
  }

  [[nodiscard]] std::int64_t k() const { return k_; }

  /// These append the slots from `first` on, with distances times `unit`.
  void copy_distances(std::vector<double>& out, std::int64_t first, double unit) const {
    const auto from = std::ssize(out);
    out.insert(out.end(), distance_.begin() + first * k_, distance_.end());
    for (double& distance : std::span(out).subspan(from)) distance *= unit;
  }
  void copy_indices(std::vector<std::int64_t>& out, std::int64_t first) const {
    out.insert(out.end(), index_.begin() + first * k_, index_.end());
  }
  void copy_to(StreamNeighbors& out, std::int64_t first, double unit) const {
    copy_distances(out.distance, first, unit);
    copy_indices(out.index, first);
  }

 private:
  std::int64_t k_;
  std::vector<double> distance_;
  std::vector<std::int64_t> index_;
};

}  // namespace kalta::mining
