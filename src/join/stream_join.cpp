#include "join/stream_join.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/join/query.hpp"
#include "join/values.hpp"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

using cpu::Walks;

/// So many rows and their columns stay in the first-level cache.
constexpr std::int64_t rows_at_once = 256;
/// What a reserve holds beyond k, at 16 bytes each.
constexpr std::int64_t spare_successors = 64;

}  // namespace

/// Settles the pairs of new windows that walks cannot rule out.
class StreamJoin::Arrivals final : public cpu::Examiner {
 public:
  Arrivals(StreamJoin& join, bool both_ways)
      : join_(join), windows_(join.windows_), both_ways_(both_ways) {}

  // The likeliest pair goes first, as it usually rules out the others.
  void examine(std::int64_t row, std::int64_t first, std::uint64_t lanes, Walks& walks) override {
    const bool normalize = windows_.metric().normalize != 0;
    int likeliest = std::countr_zero(lanes);
    for (std::uint64_t rest = lanes; rest != 0; rest &= rest - 1) {
      if (const int lane = std::countr_zero(rest); walks.square[lane] <= walks.square[likeliest])
        likeliest = lane;
    }
    settle(row, first + likeliest, walks, likeliest);
    for (lanes ^= std::uint64_t{1} << likeliest; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const double limit = std::max(join_.row_limits_[row],
                                    both_ways_ ? join_.column_limits_[first + lane] : -HUGE_VAL);
      if (!cpu::is_ruled_out(walks.get(lane), normalize, limit))
        settle(row, first + lane, walks, lane);
    }
  }

 private:
  void settle(std::int64_t row, std::int64_t column, Walks& walks, int lane) {
    // The last group reaches past the history. An error of minus infinity silences a walk.
    if (row - column > join_.greatest_lag_) return walks.set(lane, {1, -HUGE_VAL, 1});
    const double distance = windows_.resolve(row, column, walks, lane);
    join_.left.offer(row, distance, join_.position_of(column));
    double farthest = join_.left.farthest(row);
    if (both_ways_) {
      join_.nearest.offer(row, distance, join_.position_of(column));
      join_.nearest.offer(column, distance, join_.position_of(row));
      join_.right.offer(column, distance, join_.position_of(row));
      join_.reset_limits(column, column + 1);
      farthest = std::max(farthest, join_.nearest.farthest(row));
    }
    join_.row_limits_[row] = windows_.limit_to_beat(farthest);
  }

  StreamJoin& join_;
  const GrowingWindows& windows_;
  bool both_ways_;
};

/// Fills the reserves of some rows. It meets their earlier windows from the latest back, so each
/// one that improves a row's list will be in it for a while.
class StreamJoin::Succession final : public cpu::Examiner {
 public:
  Succession(StreamJoin& join, std::int64_t oldest, Range rows)
      : join_(join),
        windows_(join.windows_),
        oldest_(oldest),
        rows_(rows),
        lists_(join.nearest.k(), rows.size()),
        reserves_(rows.size()) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      lists_.assign(row - rows.begin, join.right, row);
      join.row_limits_[row] = windows_.limit_to_beat(join.right.farthest(row));
    }
  }

  void run() {
    // Dot products start the walks far sooner than measuring would, though less tightly.
    const std::int64_t before = rows_.begin - 1;
    std::vector<double> distances(
        std::max<std::int64_t>(before - join_.least_lag_ + 1 - oldest_, 0));
    cpu::Query(windows_.metric(), windows_.side(), before)
        .measure(windows_.side(), oldest_, distances);
    const std::vector<double>& apart = windows_.steps().apart;
    for (std::int64_t lag = join_.least_lag_; lag < rows_.end - oldest_; lag += Walks::width) {
      if (lag % 1024 < Walks::width) runtime::poll();
      const std::int64_t diagonal = 1 - lag - Walks::width;
      Walks walks;
      for (int lane = 0; lane < Walks::width; ++lane) {
        const std::int64_t column = before + diagonal + lane;
        if (column < oldest_ || apart[before] + apart[column] > 0) continue;
        kernels::Walk walk = fresh_walk(windows_.metric(), distances[column - oldest_]);
        walk.error = 1e-6 * (windows_.metric().normalize ? 1 : walk.square);
        walks.set(lane, walk);
      }
      cpu::walk_diagonals(
          {windows_.metric().normalize != 0, windows_.steps(), windows_.steps(),
           join_.row_limits_.data(), nullptr, rows_.begin, rows_.end, diagonal, oldest_},
          {&walks, 1}, *this);
    }
    for (std::int64_t i = 0; i < std::ssize(reserves_); ++i) {
      trim(reserves_[i]);
      reserves_[i].windows.shrink_to_fit();
      join_.reserves_[join_.position_of(rows_.begin + i)] = std::move(reserves_[i]);
    }
  }

  void examine(std::int64_t row, std::int64_t first, std::uint64_t lanes, Walks& walks) override {
    const std::int64_t own = row - rows_.begin;
    double& limit = join_.row_limits_[row];
    for (int lane = std::bit_width(lanes) - 1; lane >= 0 && first + lane >= oldest_; --lane) {
      if ((lanes >> lane & 1) == 0 ||
          cpu::is_ruled_out(walks.get(lane), windows_.metric().normalize != 0, limit))
        continue;
      const std::int64_t column = first + lane;
      const double distance = windows_.resolve(row, column, walks, lane);
      if (!(distance < lists_.farthest(own))) continue;
      lists_.offer(own, distance, join_.position_of(column));
      limit = windows_.limit_to_beat(lists_.farthest(own));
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
  const GrowingWindows& windows_;
  /// The first slot of the history.
  std::int64_t oldest_;
  Range rows_;
  NeighborLists lists_;
  std::vector<Reserve> reserves_;
};

StreamJoin::StreamJoin(GrowingWindows windows, std::int64_t k, std::int64_t least_lag,
                       std::int64_t greatest_lag)
    : right(k),
      nearest(k),
      windows_(std::move(windows)),
      least_lag_(least_lag),
      greatest_lag_(greatest_lag) {
  extend({});
}

void StreamJoin::set_exponent(int exponent) {
  const int change = windows_.exponent() - exponent;
  if (change == 0) return;
  windows_.set_exponent(exponent);
  break_walks();
  if (windows_.metric().normalize) return;
  for (NeighborLists* lists : {&left, &right, &nearest}) scale_by(lists->distances(0), change);
  reserves_.clear();
  reset_limits(0, windows_.slots());
}

void StreamJoin::extend(std::span<const double> values) {
  windows_.append(values);
  for (NeighborLists* lists : {&left, &right, &nearest}) lists->grow(windows_.slots());
  for (auto* limits : {&row_limits_, &column_limits_})
    limits->resize(windows_.slots(), windows_.limit_to_beat(HUGE_VAL));
}

void StreamJoin::forget_before(std::int64_t position) {
  reserves_.erase(reserves_.begin(), reserves_.lower_bound(position));
  const std::int64_t count = slot_of(position) - GrowingWindows::lead;
  if (count < std::max<std::int64_t>(windows_.slots() / 2, windows_.metric().window)) return;
  windows_.forget(count);
  for (NeighborLists* lists : {&left, &right, &nearest}) lists->forget(count);
  for (auto* limits : {&row_limits_, &column_limits_})
    limits->erase(limits->begin(), limits->begin() + count);
  slot_zero_ += count;
}

void StreamJoin::compare_from(std::int64_t first, bool both_ways) {
  Arrivals arrivals(*this, both_ways);
  for (std::int64_t row = first; row < windows_.slots(); row += rows_at_once) {
    const std::int64_t end = std::min(row + rows_at_once, windows_.slots());
    const std::int64_t lags = std::min(greatest_lag_, end - 1 - GrowingWindows::lead) - least_lag_;
    if (lags < 0) continue;
    const std::size_t groups = lags / Walks::width + 1;
    if (walks_.size() < groups) walks_.resize(groups);
    cpu::walk_diagonals({windows_.metric().normalize != 0, windows_.steps(), windows_.steps(),
                         row_limits_.data(), both_ways ? column_limits_.data() : nullptr, row, end,
                         1 - least_lag_ - Walks::width, GrowingWindows::lead},
                        std::span(walks_).first(groups), arrivals);
  }
}

// Windows lose their neighbors in runs, and the next to leave is often the next best. So a whole
// block is searched at once, for all the neighbors that it will need.
void StreamJoin::replace_lost(std::int64_t slot, std::int64_t first) {
  if (draw_on_reserve(slot, first)) return;
  constexpr std::int64_t size = 32;
  const std::int64_t begin = slot - position_of(slot) % size;
  Succession(*this, first, {std::max(begin, first), std::min(begin + size, windows_.slots())})
      .run();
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

std::vector<std::int64_t> StreamJoin::bereft_from(std::int64_t first) const {
  const std::span<const std::int64_t> index = nearest.indices(first);
  // Negative for an index from 0 to just before the position. Signs can be gathered in vectors.
  const auto sign = [&, position = position_of(first)](std::int64_t at) {
    return (index[at] - position) & ~index[at];
  };
  constexpr std::int64_t block = 128;
  std::vector<std::int64_t> slots;
  for (std::int64_t begin = 0; begin < std::ssize(index); begin += block) {
    const std::int64_t end = std::min(begin + block, std::ssize(index));
    std::int64_t signs = 0;
    for (std::int64_t at = begin; at < end; ++at) signs |= sign(at);
    for (std::int64_t at = begin; signs < 0 && at < end; ++at) {
      const std::int64_t slot = first + at / nearest.k();
      if (sign(at) < 0 && (slots.empty() || slots.back() != slot)) slots.push_back(slot);
    }
  }
  return slots;
}

void StreamJoin::reset_limits(std::int64_t first, std::int64_t end) {
  for (std::int64_t slot = first; slot < end; ++slot)
    column_limits_[slot] = windows_.limit_to_beat(right.farthest(slot));
}

}  // namespace kalta::join
