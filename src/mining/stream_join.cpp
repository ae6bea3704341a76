#include "mining/stream_join.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/parallel.hpp"
#include "core/numbers.hpp"

namespace kalta::mining {
namespace {

using cpu::group_size;

/// So many rows and their columns stay in the first-level cache.
constexpr std::int64_t rows_at_once = 256;
/// What a reserve holds beyond k, at 16 bytes each.
constexpr std::int64_t spare_successors = 64;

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

/// Fills the reserves of some rows. It meets their earlier windows from the latest back, so each
/// one that improves a row's list will be in it for a while.
class StreamJoin::Succession final : public cpu::Examiner {
 public:
  Succession(StreamJoin& join, std::int64_t oldest, std::int64_t first_row, std::int64_t end_row)
      : join_(join),
        tape_(join.tape_),
        shift_(oldest - Tape::lead),
        first_row_(first_row),
        lists_(join.nearest.k()),
        reserves_(end_row - first_row),
        ceilings_(end_row - shift_) {
    lists_.grow(end_row - first_row);
    for (std::int64_t row = first_row; row < end_row; ++row) {
      lists_.assign(row - first_row, join.right, row);
      ceilings_[row - shift_] = tape_.ceiling(join.right.farthest(row));
    }
  }

  void run(detail::Monitor& monitor) {
    const cpu::Steps all = tape_.steps();
    const std::int64_t end = std::ssize(ceilings_);
    for (std::int64_t lag = join_.least_lag_; lag < end - Tape::lead; lag += group_size) {
      monitor.poll();
      cpu::Walks walks;
      cpu::walk_diagonals(
          {.normalize = tape_.metric().normalize != 0,
           .steps = {all.p + shift_, all.q + shift_, all.fall + shift_, all.bias + shift_},
           .row_ceiling = ceilings_.data(),
           .first_row = first_row_ - shift_,
           .end_row = end,
           .least_lag = lag},
          {&walks, 1}, *this);
    }
    for (std::int64_t i = 0; i < std::ssize(reserves_); ++i) {
      trim(reserves_[i]);
      reserves_[i].windows.shrink_to_fit();
      join_.reserves_[join_.position_of(first_row_ + i)] = std::move(reserves_[i]);
    }
  }

  void examine(const cpu::Suspects& suspects) override {
    const std::int64_t row = suspects.row + shift_;
    const std::int64_t own = row - first_row_;
    double& ceiling = ceilings_[suspects.row];
    for (int lane = std::bit_width(suspects.lanes) - 1; lane >= 0; --lane) {
      // A walk stays broken until it reaches the history.
      if (suspects.first_column + lane < Tape::lead || suspects.low[lane] >= ceiling) continue;
      const std::int64_t column = suspects.first_column + lane + shift_;
      const double distance = tape_.resolve(row, column, suspects.sum[lane], suspects.error[lane]);
      if (!(distance < lists_.farthest(own))) continue;
      lists_.offer(own, distance, join_.position_of(column));
      ceiling = tape_.ceiling(lists_.farthest(own));
      reserves_[own].windows.push_back({join_.position_of(column), distance});
      if (std::ssize(reserves_[own].windows) > 4 * capacity()) trim(reserves_[own]);
    }
  }

 private:
  [[nodiscard]] std::int64_t capacity() const { return lists_.k() + spare_successors; }

  void trim(Reserve& reserve) const {
    if (std::ssize(reserve.windows) <= capacity()) return;
    std::ranges::nth_element(reserve.windows, reserve.windows.begin() + capacity(), {},
                             &Match::distance);
    reserve.windows.resize(capacity());
    reserve.is_complete = false;
  }

  StreamJoin& join_;
  const Tape& tape_;
  /// The kernel's slots are the tape's less this, so that it starts at the oldest in the history.
  std::int64_t shift_;
  std::int64_t first_row_;
  NeighborLists lists_;
  std::vector<Reserve> reserves_;
  std::vector<double> ceilings_;
};

StreamJoin::StreamJoin(Tape tape, std::int64_t k, std::int64_t least_lag, std::int64_t greatest_lag)
    : right(k),
      nearest(k),
      tape_(std::move(tape)),
      least_lag_(least_lag),
      greatest_lag_(greatest_lag) {
  extend({});
}

void StreamJoin::extend(std::span<const double> values) {
  tape_.append(values);
  for (NeighborLists* lists : {&left, &right, &nearest}) lists->grow(tape_.slots());
  row_ceiling_.resize(tape_.slots(), infinity);
  column_ceiling_.resize(tape_.slots(), infinity);
}

void StreamJoin::forget_before(std::int64_t position) {
  reserves_.erase(reserves_.begin(), reserves_.lower_bound(position));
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

// Windows lose their neighbours in runs, and the next to leave is often the next best. So a whole
// block is searched at once, for all the neighbours that it will need.
void StreamJoin::replace_lost(std::int64_t slot, std::int64_t first, detail::Monitor& monitor) {
  if (draw_on_reserve(slot, first)) return;
  const std::int64_t size = std::max<std::int64_t>(rows_at_once, tape_.metric().window);
  const std::int64_t begin = slot - position_of(slot) % size;
  Succession(*this, first, std::max(begin, first), std::min(begin + size, tape_.slots()))
      .run(monitor);
  draw_on_reserve(slot, first);
}

bool StreamJoin::draw_on_reserve(std::int64_t slot, std::int64_t first) {
  const auto found = reserves_.find(position_of(slot));
  if (found == reserves_.end()) return false;
  auto& [windows, is_complete] = found->second;
  std::erase_if(windows, [&](const Match& window) { return window.start < position_of(first); });
  if (!is_complete && std::ssize(windows) < nearest.k()) return false;
  nearest.assign(slot, right, slot);
  for (const Match& window : windows) nearest.offer(slot, window.distance, window.start);
  return true;
}

void StreamJoin::reset_ceilings(std::int64_t first, std::int64_t end) {
  for (std::int64_t slot = first; slot < end; ++slot) {
    column_ceiling_[slot] = tape_.ceiling(right.farthest(slot));
  }
}

}  // namespace kalta::mining
