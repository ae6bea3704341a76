#include "join/nearest.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backend/cpu/join/direct.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

using kernels::LEAD_WINDOWS;

constexpr double tolerance = 4e-7;

/// The seeds of adjacent windows mostly lie on one diagonal, so one step takes a distance from each
/// to the next.
class SeedWalk {
 public:
  double bound(const Direction& direction, std::int64_t i, std::int64_t j) {
    if (std::max(direction.rows.grade[i], direction.columns.grade[j]) >= kernels::GRADE_CONSTANT)
      return direction.distance(i, j);
    if (std::exchange(last_, {i, j}) != std::pair(i - 1, j - 1)) walk_ = kernels::broken_walk();
    return cpu::bound_pair(walk_, direction.join.metric, direction.rows.side(), i,
                           direction.columns.side(), j, close_enough(direction.join));
  }

 private:
  std::pair<std::int64_t, std::int64_t> last_;
  kernels::Walk walk_ = kernels::broken_walk();
};

std::int64_t first_key(const Direction& direction, std::int64_t i,
                       std::span<const std::int64_t> seeds, std::span<SeedWalk> walks) {
  if (direction.rows.grade[i] >= kernels::GRADE_CONSTANT) return Nearest::settled;
  double worst = 0;
  for (std::size_t place = 0; place < seeds.size(); ++place) {
    if (seeds[place] < 0) return Nearest::unbounded;
    worst = std::max(worst, walks[place].bound(direction, i, seeds[place]));
  }
  const Join& join = direction.join;
  if (worst <= close_enough(join)) return Nearest::settled;
  const double lowered =
      join.metric.normalize ? worst - close_enough(join) : worst * (1 - tolerance);
  return static_cast<std::int64_t>(kernels::key_of(join.metric, lowered));
}

/// Calls `work(i, walks)` for the slots, with a walk for each neighbor. Starting one costs a whole
/// window, so the pieces are long.
template <class Work>
void for_each_walked_slot(const Direction& direction, Work work) {
  const Join& join = direction.join;
  runtime::for_each_piece(direction.rows.size(),
                          std::max<std::int64_t>(join.rows_a_piece(), 1 + 1024 / join.k),
                          [&](std::int64_t begin, std::int64_t end) {
                            std::vector<SeedWalk> walks(join.k);
                            for (std::int64_t i = begin; i < end; ++i) {
                              if (join.metric.window > 4096) runtime::poll();
                              work(i, std::span(walks));
                            }
                          });
}

}  // namespace

double close_enough(const Join& join) {
  return join.metric.normalize ? tolerance / join.distance_factor : 0;
}

Nearest::Nearest(const Direction& direction, runtime::Array<std::int64_t> seeds)
    : Neighbors(direction.join.k, direction.rows.size()),
      direction_(direction),
      seeds_(std::move(seeds)) {
  for_each_walked_slot(direction, [&](std::int64_t i, std::span<SeedWalk> walks) {
    start_from(i, first_key(direction, i, this->seeds(i), walks));
  });
}

std::int64_t Nearest::saved_words(const Direction& direction) {
  return (direction.rows.size() - LEAD_WINDOWS) * 2 * direction.join.k;
}

void Nearest::save(std::vector<std::int64_t>& words) const {
  words.reserve(words.size() + saved_words(direction_));
  for (std::int64_t i = LEAD_WINDOWS; i < direction_.rows.size(); ++i) {
    for (const std::int64_t j : seeds(i)) words.push_back(position_of(j));
    for (const Neighbor& neighbor : found(i)) words.push_back(position_of(neighbor.slot));
  }
}

std::optional<Nearest> Nearest::restore(const Direction& direction,
                                        std::span<const std::int64_t> words) {
  const std::int64_t k = direction.join.k;
  if (std::ssize(words) < saved_words(direction)) return std::nullopt;
  for (std::int64_t at = 0; at < saved_words(direction); ++at) {
    const std::int64_t row = at / (2 * k);
    const bool is_possible =
        words[at] == -1 ||
        (direction.may_pair(row, words[at]) &&
         direction.rows.grade[row + LEAD_WINDOWS] != kernels::GRADE_GAP &&
         direction.columns.grade[words[at] + LEAD_WINDOWS] != kernels::GRADE_GAP);
    if (!is_possible) return std::nullopt;
  }
  const auto slot_at = [&](std::int64_t i, std::int64_t entry) {
    const std::int64_t position = i < LEAD_WINDOWS ? -1 : words[(i - LEAD_WINDOWS) * 2 * k + entry];
    return position < 0 ? position : position + LEAD_WINDOWS;
  };
  runtime::Array<std::int64_t> seeds(direction.rows.size() * k);
  for (std::int64_t at = 0; at < std::ssize(seeds); ++at) seeds[at] = slot_at(at / k, at % k);
  Nearest nearest(direction, std::move(seeds));
  runtime::for_each_piece(
      direction.rows.size(), direction.join.rows_a_piece(),
      [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t at = begin * k; at < end * k; ++at) {
          const std::int64_t i = at / k;
          if (const std::int64_t j = slot_at(i, k + at % k); j >= 0) {
            nearest.offer(
                i,
                {static_cast<std::int64_t>(key_of(direction.join.metric, direction.distance(i, j))),
                 j});
          }
        }
      });
  return nearest;
}

std::pair<double, std::int64_t> Nearest::winner(std::int64_t i) const {
  const std::int64_t j = found(i).front().slot >= 0 ? found(i).front().slot : seeds(i).front();
  return {j < 0 ? HUGE_VAL : direction_.distance(i, j), j};
}

// Keys are rounded, so each winner is measured once more.
void Nearest::write(std::vector<double>& distance, std::vector<std::int64_t>& index,
                    bool is_final) const {
  const Join& join = direction_.join;
  const std::int64_t size = (direction_.rows.size() - LEAD_WINDOWS) * join.k;
  const auto allocate = [&](auto& result) {
    runtime::reserve_large(result, size);
    result.resize(size);
  };
  runtime::for_each_piece(2, size < (1 << 16) ? 2 : 1, [&](std::int64_t begin, std::int64_t end) {
    if (begin == 0) allocate(distance);
    if (end == 2) allocate(index);
  });

  for_each_walked_slot(direction_, [&](std::int64_t i, std::span<SeedWalk> walks) {
    if (i < LEAD_WINDOWS) return;
    // A distance and a slot.
    thread_local std::vector<std::pair<double, std::int64_t>> candidates;
    candidates.clear();
    const auto add = [&](std::int64_t j) {
      if (j < 0 || (join.k <= 32 && std::ranges::count(candidates, j, [](const auto& one) {
                                      return one.second;
                                    }) > 0))
        return;
      const bool is_walked = !is_final && join.k == 1 && join.metric.window > 1024;
      candidates.emplace_back(
          is_walked ? walks.front().bound(direction_, i, j) : direction_.distance(i, j), j);
    };
    for (const Neighbor& neighbor : found(i)) add(neighbor.slot);
    // Once a whole search has filled the list, a seed that it could have met again has lost.
    const bool is_filled = std::ssize(candidates) == join.k && (is_final || join.k == 1);
    for (const std::int64_t j : seeds(i)) {
      if (!is_filled ||
          (join.k > 1 && j >= 0 && direction_.columns.grade[j] == kernels::GRADE_CONSTANT))
        add(j);
    }
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    candidates.resize(join.k, {HUGE_VAL, -1});
    for (std::int64_t at = (i - LEAD_WINDOWS) * join.k; const auto& [apart, j] : candidates) {
      distance[at] = join.to_public(apart);
      index[at++] = position_of(j);
    }
  });
}

}  // namespace kalta::join
