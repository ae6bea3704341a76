#include "join/closest_rows.hpp"

#include <algorithm>

#include "backend/cpu/join/direct.hpp"
#include "core/numbers.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {

using kernels::LEAD_WINDOWS;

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
  const Join& join = search_.direction.join;
  if (!index_) index_.emplace(search_, CoreSpacing::for_close_pairs(join.metric.window));
  const std::optional<double> next = next_distance(pairs);
  if (!next) return Growth::complete;
  distance_ = *next;
  ++rounds_;
  // A little further, for the rows that round to the same public distance or key.
  const double furthest = cpu::final_bound(join.metric, distance_, 0);
  if (!search_.can_afford(index_->predict(rows, furthest))) return Growth::too_costly;
  index_->finish(rows, furthest, [](double) {});
  enter_rows_within(distance_);
  return Growth::grown;
}

// A motif's occurrences take many of the next pairs with them, and a round costs little more for
// reaching further. So each takes in more pairs than are wanted.
std::optional<double> ClosestRows::next_distance(std::int64_t pairs) const {
  const std::int64_t window = search_.direction.join.metric.window;
  std::vector<float> lowest;
  for (std::int64_t i = 0, block = -1; i < std::ssize(search_.bounds); ++i) {
    const float bound = search_.bounds[i];
    if (bound == PrunedSearch::retired) continue;
    if (std::exchange(block, i / window) != i / window) lowest.push_back(bound);
    lowest.back() = std::min(lowest.back(), bound);
  }
  if (lowest.empty()) return std::nullopt;
  const double rank = std::ldexp(std::max(2.0 * pairs, lowest.size() / 64.0), 3 * rounds_);
  if (rank >= static_cast<double>(lowest.size())) return infinity;
  const auto place = lowest.begin() + static_cast<std::int64_t>(rank);
  std::ranges::nth_element(lowest, place);
  return std::max<double>(*place, 1.05 * distance_);
}

void ClosestRows::enter_rows_within(double distance) {
  const Join& join = search_.direction.join;
  const double furthest = cpu::final_bound(join.metric, distance, 0);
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
