#pragma once

// The two tests of filter.h cost as much as the sum, so the multiply-add sweep makes one of them.
// It is looser, and `report` applies the real two to what passes it.
//
// Normalised, let a column's `demand` be own / partner, the correlation that it must beat, and its
// `weight` that demand within [1/16, 1]. A pair passes neither test if
//     sum <= partner[j] * weight[j] * min(own[i] / weight[j], partner[i] * demand[j] / weight[j])
// The minimum is taken over a pool of STEP_GROUP adjacent columns, so a row works it out once for
// them all. Weighting by the demand suits a signal under noise, where a pair's correlation is near
// the product of the two demands. Plain distance is the same with sums for products.

#include "kernels/join/gpu_operands.h"

KALTA_BEGIN

struct Weighted {
  double weight;
  /// The partner with the weight, and the demand without it.
  double partner;
  double demand;
};

KALTA_GPU_FN struct Weighted weigh(const struct Launch* launch, double partner, double own) {
  struct Weighted column;
  if (launch->metric.normalize) {
    // A column that seeks nothing asks for far more than any correlation.
    const double demand = min(own / partner, 4.0);
    column.weight = min(max(demand, 1.0 / 16), 1.0);
    column.partner = partner * column.weight;
    column.demand = demand / column.weight;
  } else {
    const bool is_bounded = own > 0 && own < launch->precision.limit * launch->precision.limit;
    column.weight = is_bounded ? own - partner : 0;
    column.partner = partner + column.weight;
    column.demand = is_bounded ? 0 : own - partner;
  }
  return column;
}

/// Covers the roundings that pooling adds.
KALTA_GPU_FN double pooling_margin(const struct Launch* launch) {
  return 8 * launch->precision.root_unit * launch->precision.root_unit;
}

/// Gives column `j` its weighted partner in z and, for the pool that starts with it, what a row's
/// own threshold is combined with in w and what its partner is combined with in `demands`.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void pool_column(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 j) {
  if (j >= STEP_GROUP * launch->column_pitch) return;
  KALTA_GLOBAL const Real* thresholds = KALTA_AT(Real, launch->thresholds);
  KALTA_GLOBAL Real* operand =
      KALTA_AT(Real, launch->column_operands) + 4 * column_place(launch, j);
  const bool normalize = launch->metric.normalize;
  const double huge = launch->precision.limit * launch->precision.limit;
  struct Weighted pool = {normalize ? 1.0 / 16 : huge, 0, normalize ? 4 : -huge};
  for (i64 other = j; other < j + STEP_GROUP; ++other) {
    if (!is_selected(side_at(memory, launch->columns), launch->column_selection, other)) continue;
    const struct Weighted column = weigh(launch, thresholds[2 * other], thresholds[2 * other + 1]);
    if (other == j) operand[2] = (Real)column.partner;
    pool.weight = normalize ? max(pool.weight, column.weight) : min(pool.weight, column.weight);
    pool.demand = normalize ? min(pool.demand, column.demand) : max(pool.demand, column.demand);
    pool.partner = max(pool.partner, column.partner);
  }
  const double margin = pooling_margin(launch);
  operand[3] = (Real)(normalize ? (1 - margin) / pool.weight : margin * pool.partner - pool.weight);
  KALTA_AT(Real, launch->demands)
  [column_place(launch, j)] =
      (Real)(normalize ? pool.demand - margin * fabs(pool.demand)
                       : pool.demand + margin * (fabs(pool.demand) + pool.partner));
}

/// A negative threshold must be divided by the least weight, not the greatest.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN Quad row_for_pools(const struct Launch* launch, Quad row) {
  if (NORMALIZE) {
    row.w = row.w < 0 ? 32 * row.w : row.w;
  } else {
    const Real growth = (Real)(1 + pooling_margin(launch));
    row.z *= growth;
    row.w *= growth;
  }
  return row;
}

/// The row's part in the one test of a pool.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN Real pooled_threshold(Quad row, Real for_own, Real for_partner) {
  return NORMALIZE ? fmin(row.w * for_own, row.z * for_partner)
                   : fmax(row.w + for_own, row.z + for_partner);
}

KALTA_END
