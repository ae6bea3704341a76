#include "backend/cpu/join/suspects.hpp"

#include "backend/cpu/join/direct.hpp"

namespace kalta::cpu {

Suspects::Suspects(const kernels::Metric& metric, const join::TileSide& rows,
                   WindowState* row_states, const join::TileSide& columns,
                   WindowState* column_states, join::Effort& effort)
    : metric_(metric),
      rows_(rows),
      columns_(columns),
      row_states_(row_states),
      column_states_(column_states),
      effort_(effort),
      column_bounds_(bounds_of(columns)),
      own_row_bounds_(&rows == &columns ? join::NeighborLists() : bounds_of(rows)),
      row_bounds_(&rows == &columns ? &column_bounds_ : &own_row_bounds_) {}

join::NeighborLists Suspects::bounds_of(const join::TileSide& side) const {
  if (side.k == 1 || side.k > most_deferred) return join::NeighborLists();
  join::NeighborLists bounds(side.k, side.side.size);
  for (std::size_t at = 0; at < side.ranks.size(); ++at) {
    bounds.distances(0)[at] = cutoff_of(metric_, side.ranks[at]);
    bounds.indices(0)[at] = static_cast<std::int64_t>(side.ranks[at] & kernels::POSITION_MASK);
  }
  return bounds;
}

bool Suspects::trim(double most_measured) {
  if (std::ssize(pairs_) < 3 * neighbors()) return true;
  drop_ruled_out();
  return std::ssize(pairs_) <= 2 * neighbors() || settle(most_measured);
}

bool Suspects::settle(double most_measured) {
  const auto is_affordable = [&] { return effort_.measured + pairs_.size() <= most_measured; };
  if (!is_affordable()) drop_ruled_out();
  if (!is_affordable()) return false;
  // The latest are the likeliest to win.
  for (; !pairs_.empty(); pairs_.pop_back()) {
    const Pair& pair = pairs_.back();
    if (pairs_.size() % 256 == 0) runtime::poll();
    if (!is_ruled_out(pair)) measure(pair.row, pair.column);
  }
  return true;
}

void Suspects::drop_ruled_out() {
  std::erase_if(pairs_, [&](const Pair& pair) { return is_ruled_out(pair); });
}

void Suspects::measure(std::int32_t i, std::int32_t j) {
  const auto key = key_of(metric_, measure_pair(metric_, rows_.side, i, columns_.side, j));
  const auto offer = [&](const join::TileSide& side, std::int32_t window, WindowState& state,
                         std::int32_t neighbor) {
    if (!side.offer(window, kernels::rank_of(key, neighbor))) return;
    state.cutoff = std::min(state.cutoff, cutoff_of(metric_, side.rank_to_beat(window)));
  };
  offer(rows_, i, row_states_[i], j);
  offer(columns_, j, column_states_[j], i);
  ++effort_.measured;
}

}  // namespace kalta::cpu
