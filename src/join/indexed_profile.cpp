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

}  // namespace

void search_by_index(const Join& join, Nearest& nearest, const Shortcut& shortcut) {
  std::vector<Tile>& tiles = shortcut.tiles;
  const Tile whole = whole_tile(join);
  const Range rows{tiles.front().rows.begin, whole.rows.end};
  if (shortcut.tuning.pruning == Screening::never || tiles != tiles_from(whole, rows.begin)) return;
  const bool is_forced = shortcut.tuning.pruning == Screening::always;
  const double cells = cells_of(tiles);
  const CoreSpacing spacing = CoreSpacing::for_profile(join.metric.window);
  const double setup = spacing.setup_cost(join.direction(0));
  // It is lost if the sample then turns the index down.
  if (setup == infinity || (!is_forced && setup > 0.12 * swept_pair_cost * cells)) return;

  PrunedSearch search(join.direction(0), nearest, 0.75 * swept_pair_cost * cells);
  if (!is_forced && !has_near_neighbors(search)) return;
  IndexedSearch index(search, spacing);
  if (!is_forced && !search.can_afford(index.predict(rows, infinity))) return;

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
