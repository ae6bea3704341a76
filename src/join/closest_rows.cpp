#include "join/closest_rows.hpp"

#include <algorithm>

#include "backend/cpu/join/direct.hpp"
#include "core/numbers.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::LEAD_WINDOWS;

double ranked_bound(std::vector<float>& bounds, double rank) {
  if (rank >= static_cast<double>(bounds.size())) return infinity;
  const auto place = bounds.begin() + static_cast<std::int64_t>(rank);
  std::ranges::nth_element(bounds, place);
  return *place;
}

}  // namespace

ClosestRows::ClosestRows(PrunedSearch& search, MatrixProfile profile)
    : search_(search), profile_(std::move(profile)) {
  profile_.distance = runtime::large_vector(std::ssize(search.bounds) - LEAD_WINDOWS, infinity);
  profile_.index.assign(profile_.distance.size(), -1);
}

ClosestRows::Growth ClosestRows::grow(std::int64_t pairs,
                                      const std::function<bool(std::int64_t)>& is_wanted) {
  const Range rows{LEAD_WINDOWS, std::ssize(search_.bounds)};
  for (std::int64_t i = rows.begin; i < rows.end; ++i) {
    if (!is_wanted(position_of(i))) search_.bounds[i] = PrunedSearch::retired;
  }
  const CoreSpacing spacing = CoreSpacing::for_close_pairs(search_.direction.join.metric.window);
  if (!index_) index_.emplace(search_, spacing);
  std::vector<float> lowest = lowest_bounds();
  if (lowest.empty()) return Growth::complete;

  // A motif's occurrences take many of the next pairs with them, and a round mostly costs little
  // more for reaching further. So it takes in more pairs than are wanted, unless that is dear.
  const double least_rank = std::ldexp(2.0 * pairs, rounds_);
  double rank = std::ldexp(std::max(2.0 * pairs, lowest.size() / 64.0), 3 * rounds_++);
  double distance = 0;
  double cost = 0;
  for (;; rank = std::max(std::min<double>(rank, lowest.size()) / 3, least_rank)) {
    distance = std::max(ranked_bound(lowest, rank), 1.05 * distance_);
    cost = index_->predict(rows, just_beyond(distance));
    if (rank <= least_rank || cost < search_.budget / (distance == infinity ? 2 : 4)) break;
  }
  // What has been spent is lost either way, if this round is the last.
  if (distance == infinity ? cost > search_.budget : !search_.can_afford(cost))
    return Growth::too_costly;
  distance_ = distance;
  index_->finish(rows, just_beyond(distance), [](double) {});
  enter_rows_within(distance_);
  return Growth::grown;
}

double ClosestRows::just_beyond(double distance) const {
  return cpu::final_bound(search_.direction.join.metric, distance, 0);
}

std::vector<float> ClosestRows::lowest_bounds() const {
  const std::int64_t window = search_.direction.join.metric.window;
  std::vector<float> lowest;
  for (std::int64_t i = 0, block = -1; i < std::ssize(search_.bounds); ++i) {
    const float bound = search_.bounds[i];
    if (bound == PrunedSearch::retired) continue;
    if (std::exchange(block, i / window) != i / window) lowest.push_back(bound);
    lowest.back() = std::min(lowest.back(), bound);
  }
  return lowest;
}

void ClosestRows::enter_rows_within(double distance) {
  const Join& join = search_.direction.join;
  const double furthest = just_beyond(distance);
  runtime::for_each_piece(
      std::ssize(search_.bounds), join.rows_a_piece(), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
          const std::int64_t key = search_.nearest.key_to_beat(i);
          if (search_.bounds[i] == PrunedSearch::retired ||
              (key != Nearest::settled &&
               distance_of(join.metric, std::max<std::int64_t>(key - 1, 0)) > furthest))
            continue;
          const auto [apart, slot] = search_.nearest.winner(i);
          if (join.to_public(apart) > join.to_public(distance)) continue;
          profile_.distance[position_of(i)] = join.to_public(apart);
          profile_.index[position_of(i)] = position_of(slot);
          search_.bounds[i] = PrunedSearch::retired;
        }
      });
}

}  // namespace kalta::join
