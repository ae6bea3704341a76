#include "backend/cpu/profile/suspects.hpp"

#include "backend/cpu/profile/direct.hpp"

namespace kalta::cpu {

void Suspects::trim(profile::Effort& effort) {
  const std::int64_t windows = rows_.side.size + columns_.side.size;
  if (std::ssize(pairs_) < 3 * windows) return;
  std::erase_if(pairs_, [&](const Pair& pair) { return is_ruled_out(pair); });
  if (std::ssize(pairs_) > 2 * windows) settle(effort);
}

void Suspects::settle(profile::Effort& effort) {
  const auto offer = [&](std::uint64_t& rank, Watch& watch, std::uint64_t found) {
    if (found >= rank) return;
    rank = found;
    watch.ceiling = std::min(watch.ceiling, ceiling_of(metric_, rank));
  };
  // The latest are the likeliest to win.
  for (auto pair = pairs_.rbegin(); pair != pairs_.rend(); ++pair) {
    if (is_ruled_out(*pair)) continue;
    const auto [i, j, low] = *pair;
    const auto key = key_of(metric_, measure_pair(metric_, rows_.side, i, columns_.side, j));
    offer(rows_.ranks[i], row_watch_[i], kernels::rank_of(key, j));
    offer(columns_.ranks[j], column_watch_[j], kernels::rank_of(key, i));
    ++effort.measured;
  }
  pairs_.clear();
}

}  // namespace kalta::cpu
