#include "backend/cpu/profile/suspects.hpp"

#include "backend/cpu/profile/direct.hpp"

namespace kalta::cpu {

bool Suspects::trim(double most_measured) {
  if (std::ssize(pairs_) < 3 * windows()) return true;
  drop_ruled_out();
  return std::ssize(pairs_) <= 2 * windows() || settle(most_measured);
}

bool Suspects::settle(double most_measured) {
  const auto is_affordable = [&] { return effort_.measured + pairs_.size() <= most_measured; };
  if (!is_affordable()) drop_ruled_out();
  if (!is_affordable()) return false;
  // The latest are the likeliest to win.
  for (; !pairs_.empty(); pairs_.pop_back()) {
    const Pair& pair = pairs_.back();
    if (!is_ruled_out(pair)) measure(pair.row, pair.column);
  }
  return true;
}

void Suspects::drop_ruled_out() {
  std::erase_if(pairs_, [&](const Pair& pair) { return is_ruled_out(pair); });
}

void Suspects::measure(std::int32_t i, std::int32_t j) {
  const auto key = key_of(metric_, measure_pair(metric_, rows_.side, i, columns_.side, j));
  const auto offer = [&](const profile::TileSide& side, std::int32_t window, Watch& watch,
                         std::int32_t neighbour) {
    if (!side.offer(window, kernels::rank_of(key, neighbour))) return;
    watch.ceiling = std::min(watch.ceiling, ceiling_of(metric_, side.rank_to_beat(window)));
  };
  offer(rows_, i, row_watch_[i], j);
  offer(columns_, j, column_watch_[j], i);
  ++effort_.measured;
}

}  // namespace kalta::cpu
