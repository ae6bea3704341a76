#include "backend/cpu/join/core_query.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "backend/cpu/join/direct.hpp"
#include "core/numbers.hpp"

namespace kalta::cpu {

// However the other window is scaled and shifted, the cores' part of the residual stays.
double CoreJoin::loss(std::int64_t i, std::int64_t core, double cutoff) const {
  const double norm = row_cores.norm[core];
  if (metric.normalize)
    return cutoff < 2 ? (cutoff * (1 - cutoff / 4) + 0x1p-36) * square(rows.norm[i] / norm)
                      : HUGE_VAL;
  return norm > 0x1p-200 && rows.norm[i] < 0x1p200 ? cutoff / square(norm) + 0x1p-36 : HUGE_VAL;
}

CoreQuery::CoreQuery(const CoreJoin& join, std::int64_t start, join::Range served,
                     std::span<const double> cutoffs)
    : start(start),
      first_row(start - join.span() + 1),
      places{served.begin - first_row, served.end - first_row},
      shape(join.row_cores.shape_size()),
      rows(join.span()),
      firsts(join.span()),
      lasts(join.span()),
      totals(join.span()),
      needs(join.span()) {
  const Cores& cores = join.row_cores;
  cores.write_shape(start, shape.data());
  point = join.index.basis.describe(shape.data());
  const auto centred = [&](std::int64_t k) {
    return (cores.value[k] - cores.value[start]) - cores.mean[start];
  };
  const double scale = 1 / cores.norm[start];
  for (std::int64_t t = places.begin; t < join.span() - 1; ++t)
    firsts[t] = centred(first_row + t) * scale;
  for (std::int64_t t = 1; t < places.end; ++t)
    lasts[t] = centred(start + cores.length + t - 1) * scale;
  for (std::int64_t t = places.begin; t < places.end; ++t) {
    totals[t] =
        (centred(first_row + t) + join.rows.mean[first_row + t]) * scale * join.metric.window;
    rows[t].cutoff = cutoffs[t - places.begin];
  }
  tighten(join);
}

void CoreQuery::tighten(const CoreJoin& join) {
  constexpr double rounding = 1e-9;
  const double scale = 1 / join.row_cores.norm[start];
  double loss = 0;
  for (std::int64_t t = places.begin; t < places.end; ++t) {
    const double cutoff = rows[t].cutoff;
    const double norm = join.rows.norm[first_row + t];
    needs[t] = cutoff < 0              ? 0x1p400
               : join.metric.normalize ? (1 - cutoff / 2 - rounding) * (norm * scale)
                                       : (square(norm) * (1 - rounding) - cutoff) * scale / 2;
    if (cutoff >= 0) loss = std::max(loss, join.loss(first_row + t, start, cutoff));
  }
  least_correlation = std::sqrt(1 - loss) - rounding;
  reach_square = static_cast<std::int32_t>(
      square(feature_unit * std::sqrt(2 - 2 * least_correlation) + feature_rounding));
  std::int32_t beyond = -reach_square;
  for (int stage = 0; const std::int32_t own : point.squares())
    least_products[stage++] = (beyond += own) / 2 - 2;
}

void CoreQuery::measure_pending(const CoreJoin& join, std::int64_t place) {
  Row& row = rows[place];
  if (row.pending < 0) return;
  const std::uint64_t key =
      key_of(join.metric,
             measure_pair(join.metric, join.rows, first_row + place, join.columns, row.pending));
  std::tie(row.key, row.column) = std::min(std::pair(row.key, row.column), {key, row.pending});
  row.pending = -1;
}

}  // namespace kalta::cpu
