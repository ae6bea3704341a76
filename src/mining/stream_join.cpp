#include "mining/stream_join.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/parallel.hpp"
#include "mining/distance_row.hpp"

namespace kalta::mining {
namespace {

using cpu::group_size;

constexpr double infinity = NeighborLists::none;
/// So many rows and their columns stay in the first-level cache.
constexpr std::int64_t rows_at_once = 256;

}  // namespace

/// Takes walks through a run of rows, and settles the pairs that they cannot rule out.
class StreamJoin::Sweep final : public cpu::Examiner {
 public:
  Sweep(StreamJoin& join, bool both_ways) : join_(join), tape_(join.tape_), both_ways_(both_ways) {}

  void run(std::vector<cpu::Walks>& walks, std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; row += rows_at_once) {
      const std::int64_t last = std::min(row + rows_at_once, end) - 1;
      const std::int64_t lags = std::min(join_.greatest_lag_, last - Tape::lead) - join_.least_lag_;
      if (lags < 0) continue;
      const std::size_t groups = lags / group_size + 1;
      if (walks.size() < groups) walks.resize(groups);
      cpu::walk_diagonals({.normalize = tape_.metric().normalize != 0,
                           .steps = tape_.steps(),
                           .row_ceiling = join_.row_ceiling_.data(),
                           .column_ceiling = both_ways_ ? join_.column_ceiling_.data() : nullptr,
                           .first_row = row,
                           .end_row = last + 1,
                           .least_lag = join_.least_lag_},
                          std::span(walks).first(groups), *this);
    }
  }

  // The likeliest pair goes first, as it usually rules out the others.
  void examine(const cpu::Suspects& suspects) override {
    int likeliest = std::countr_zero(suspects.lanes);
    for (std::uint32_t lanes = suspects.lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      likeliest = suspects.low[lane] <= suspects.low[likeliest] ? lane : likeliest;
    }
    settle(suspects, likeliest);
    for (auto lanes = suspects.lanes ^ (1U << likeliest); lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const double low = suspects.low[lane];
      if (!(low >= join_.row_ceiling_[suspects.row]) ||
          (both_ways_ && low < join_.column_ceiling_[suspects.first_column + lane])) {
        settle(suspects, lane);
      }
    }
  }

 private:
  void settle(const cpu::Suspects& suspects, int lane) {
    const std::int64_t row = suspects.row;
    const std::int64_t column = suspects.first_column + lane;
    if (row - column > join_.greatest_lag_) {
      // The last group reaches past the history. An error of minus infinity silences a walk.
      suspects.sum[lane] = 0;
      suspects.error[lane] = -infinity;
      return;
    }
    const double distance = tape_.resolve(row, column, suspects.sum[lane], suspects.error[lane]);
    if (distance == infinity) return;
    join_.left.offer(row, distance, join_.position_of(column));
    double farthest = join_.left.farthest(row);
    if (both_ways_) {
      join_.nearest.offer(row, distance, join_.position_of(column));
      join_.nearest.offer(column, distance, join_.position_of(row));
      join_.right.offer(column, distance, join_.position_of(row));
      join_.reset_ceilings(column, column + 1);
      farthest = std::max(farthest, join_.nearest.farthest(row));
    }
    join_.row_ceiling_[row] = tape_.ceiling(farthest);
  }

  StreamJoin& join_;
  const Tape& tape_;
  bool both_ways_;
};

StreamJoin::StreamJoin(Tape tape, std::int64_t k, std::int64_t least_lag, std::int64_t greatest_lag)
    : nearest(k), tape_(std::move(tape)), least_lag_(least_lag), greatest_lag_(greatest_lag) {
  extend({});
}

void StreamJoin::extend(std::span<const double> values) {
  tape_.append(values);
  for (NeighborLists* lists : {&left, &right, &nearest}) lists->grow(tape_.slots());
  row_ceiling_.resize(tape_.slots(), infinity);
  column_ceiling_.resize(tape_.slots(), infinity);
}

void StreamJoin::forget_before(std::int64_t position) {
  const std::int64_t count = slot_of(position) - Tape::lead;
  if (count < std::max<std::int64_t>(tape_.slots() / 2, tape_.metric().window)) return;
  tape_.forget(count);
  for (NeighborLists* lists : {&left, &right, &nearest}) lists->forget(count);
  for (auto* ceilings : {&row_ceiling_, &column_ceiling_}) {
    ceilings->erase(ceilings->begin(), ceilings->begin() + count);
  }
  slot_zero_ += count;
}

void StreamJoin::compare_from(std::int64_t first, bool both_ways, std::int64_t parts) {
  const std::int64_t rows = tape_.slots() - first;
  if (rows == 0) return;
  const std::int64_t piece = (rows + parts - 1) / parts;
  std::vector<std::vector<cpu::Walks>> walks((rows + piece - 1) / piece);
  walks.front() = std::move(walks_);
  cpu::for_each_piece(rows, piece, [&](std::int64_t begin, std::int64_t end) {
    Sweep(*this, both_ways).run(walks[begin / piece], first + begin, first + end);
  });
  walks_ = std::move(walks.back());
}

void StreamJoin::search_again(std::int64_t slot, std::int64_t first) {
  std::vector<double> distances(tape_.slots() - first);
  Query(tape_.metric(), tape_.side(), slot).measure(tape_.side(), first, distances);
  nearest.clear(slot);
  // Of those that tie, the latest will stay in the history longest.
  for (std::int64_t other = tape_.slots() - 1; other >= first; --other) {
    if (std::abs(other - slot) < least_lag_) continue;
    nearest.offer(slot, distances[other - first], position_of(other));
  }
  reset_ceilings(slot, slot + 1);
}

void StreamJoin::reset_ceilings(std::int64_t first, std::int64_t end) {
  for (std::int64_t slot = first; slot < end; ++slot) {
    column_ceiling_[slot] = tape_.ceiling(std::max(right.farthest(slot), nearest.farthest(slot)));
  }
}

}  // namespace kalta::mining
