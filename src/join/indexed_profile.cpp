#include "join/indexed_profile.hpp"

#include <algorithm>

#include "backend/join/costs.hpp"
#include "core/numbers.hpp"
#include "join/indexed_search.hpp"

namespace kalta::join {
namespace {

/// Those that hold every pair of the rows from `row` on.
std::vector<Tile> tiles_from(const Tile& whole, std::int64_t row) {
  const Range rest{row, whole.rows.end};
  if (rest.size() <= 0) return {};
  if (!whole.is_triangle) return {{rest, whole.columns, false}};
  if (row == whole.rows.begin) return {whole};
  return {{rest, rest, true}, {{whole.rows.begin, row}, rest, false}};
}

/// One direction's search, which has an index if that is the quicker way for `cells` pairs.
struct Attempt {
  std::optional<PrunedSearch> search;
  std::optional<IndexedSearch> index;

  Attempt(const Direction& direction, Nearest& nearest, Range rows, double cells,
          Screening pruning) {
    const bool is_forced = pruning == Screening::always;
    const CoreSpacing spacing = CoreSpacing::for_profile(direction.join.metric.window);
    const double setup = spacing.setup_cost(direction);
    // It is lost if the sample then turns the index down.
    if (pruning == Screening::never || setup == infinity ||
        (!is_forced && setup > 0.12 * swept_pair_cost * cells))
      return;
    PrunedSearch& own = search.emplace(direction, nearest, 0.75 * swept_pair_cost * cells);
    if (!is_forced && !has_near_neighbors(own)) return;
    IndexedSearch& built = index.emplace(own, spacing);
    if (!is_forced && !own.can_afford(built.predict(rows, infinity))) index.reset();
  }
};

}  // namespace

void search_by_index(const Join& join, std::span<Nearest, 2> nearest, const Shortcut& shortcut) {
  const Tile whole = whole_tile(join);
  if (shortcut.tiles != std::vector{whole}) return;
  const Screening pruning = shortcut.tuning.pruning;
  Attempt first(join.direction(0), nearest[0], whole.rows, whole.cells() / 2, pruning);
  if (!first.index) return;
  Attempt second(join.direction(1), nearest[1], whole.columns, whole.cells() / 2, pruning);
  if (!second.index) return;
  const auto finish = [&](IndexedSearch& index, Range rows) {
    for (std::int64_t row = rows.begin; row < rows.end; row += index.rows_at_once()) {
      const Range band{row, std::min(row + index.rows_at_once(), rows.end)};
      const double share = static_cast<double>(band.size()) / static_cast<double>(2 * rows.size());
      index.finish(band, infinity, [&](double done) { shortcut.monitor.advance(share * done); });
    }
  };
  finish(*first.index, whole.rows);
  finish(*second.index, whole.columns);
  shortcut.tiles.clear();
}

void search_by_index(const Join& join, Nearest& nearest, const Shortcut& shortcut) {
  std::vector<Tile>& tiles = shortcut.tiles;
  const Tile whole = whole_tile(join);
  const Range rows{tiles.front().rows.begin, whole.rows.end};
  if (tiles != tiles_from(whole, rows.begin)) return;
  const double cells = cells_of(tiles);
  Attempt attempt(join.direction(0), nearest, rows, cells, shortcut.tuning.pruning);
  if (!attempt.index) return;
  IndexedSearch& index = *attempt.index;

  const double wanted =
      std::min<double>(index.rows_at_once(),
                       shortcut.tuning.most_tile_cells / static_cast<double>(whole.columns.size()));
  const std::int64_t step =
      divide_up(std::llround(wanted) + 1, kernels::NOISE_BLOCK) * kernels::NOISE_BLOCK;
  for (std::int64_t row = rows.begin; row < rows.end; row += step) {
    const Range band{row, std::min(row + step, rows.end)};
    const double share =
        cells / whole.cells() * static_cast<double>(band.size()) / static_cast<double>(rows.size());
    index.finish(band, infinity, [&](double done) { shortcut.monitor.advance(share * done); });
    tiles = tiles_from(whole, band.end);
    shortcut.save_if_due();
  }
}

}  // namespace kalta::join
