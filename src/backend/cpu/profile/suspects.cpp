#include "backend/cpu/profile/suspects.hpp"

#include "backend/cpu/profile/direct.hpp"

namespace kalta::cpu {

void Suspects::trim() {
  const std::int64_t windows = rows_.side.size + columns_.side.size;
  if (std::ssize(pairs_) < 3 * windows) return;
  std::erase_if(pairs_, [&](const Pair& pair) { return is_ruled_out(pair); });
  if (std::ssize(pairs_) > 2 * windows) settle();
}

void Suspects::settle() {
  // The latest are the likeliest to win.
  for (; !pairs_.empty(); pairs_.pop_back()) {
    const Pair& pair = pairs_.back();
    if (!is_ruled_out(pair)) measure(pair.row, pair.column);
  }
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
