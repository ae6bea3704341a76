#include "profile/nearest.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/direct.hpp"

namespace kalta::profile {
namespace {

using kernels::LEAD_WINDOWS;
using kernels::POSITION_MASK;

constexpr double tolerance = 4e-7;

/// The seeds of adjacent windows mostly lie on one diagonal, so one step takes a distance from each
/// to the next.
class SeedWalk {
 public:
  double bound(const Direction& direction, std::int64_t i, std::int64_t j) {
    if (direction.columns.grade[j] == kernels::GRADE_CONSTANT) return direction.distance(i, j);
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

}  // namespace

double close_enough(const Join& join) {
  return join.metric.normalize ? tolerance / join.distance_factor : 0;
}

Nearest::Nearest(const Direction& direction, detail::Array<std::int64_t> seeds,
                 detail::Monitor& monitor)
    : k_(direction.join.k), seeds_(std::move(seeds)), found_(seeds_.size()) {
  cpu::for_each_piece(direction.rows.size(), direction.join.rows_a_piece(),
                      [&](std::int64_t begin, std::int64_t end) {
                        monitor.poll();
                        std::vector<SeedWalk> walks(k_);
                        for (std::int64_t i = begin; i < end; ++i) {
                          const Neighbour none{first_key(direction, i, this->seeds(i), walks), -1};
                          std::fill_n(found_.begin() + i * k_, k_, none);
                        }
                      });
}

void Nearest::offer(std::int64_t i, Neighbour neighbour) {
  const std::span<Neighbour> row = std::span(found_).subspan(i * k_, k_);
  const auto place = std::ranges::lower_bound(row, neighbour);
  if (place == row.end() || *place == neighbour) return;
  std::copy_backward(place, row.end() - 1, row.end());
  *place = neighbour;
}

// A neighbour from outside the tile is given position 0 if it should win ties, and POSITION_MASK if
// it should lose them. No window of the tile has either.

bool Nearest::to_ranks(std::int64_t first, std::int64_t other_first, std::int64_t other_end,
                       std::span<std::uint64_t> ranks) const {
  std::fill_n(ranks.begin(), LEAD_WINDOWS * k_, 0);
  std::uint64_t any = 0;
  for (std::int64_t at = LEAD_WINDOWS * k_; at < std::ssize(ranks); ++at) {
    const auto [key, slot] = found_[first * k_ + at];
    const std::int64_t position = slot < other_first + LEAD_WINDOWS ? 0
                                  : slot < other_end                ? slot - other_first
                                                                    : std::int64_t{POSITION_MASK};
    ranks[at] = key == settled ? 0 : kernels::rank_of(key, position);
    any |= ranks[at];
  }
  return any != 0;
}

void Nearest::merge(std::int64_t first, std::int64_t other_first,
                    std::span<const std::uint64_t> ranks) {
  for (std::int64_t i = LEAD_WINDOWS; i * k_ < std::ssize(ranks); ++i) {
    for (const std::uint64_t rank : ranks.subspan(i * k_, k_)) {
      const auto position = static_cast<std::int64_t>(rank & POSITION_MASK);
      if (position == 0 || position == POSITION_MASK) continue;
      offer(first + i,
            {static_cast<std::int64_t>(rank >> kernels::POSITION_BITS), other_first + position});
    }
  }
}

}  // namespace kalta::profile
