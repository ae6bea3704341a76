#pragma once

// What a GPU sweep reads, and how it lists suspects. `Real`, `NORMALIZE` and `TALLIES` are template
// parameters in CUDA and macros in OpenCL.

#include "kernels/join/gpu_tally.h"

#if defined(__OPENCL_VERSION__)
#define KALTA_SWEEP_TEMPLATE
#define KALTA_SWEEP(function) function
#define KALTA_SIGN_WORD(x) \
  (sizeof(Real) == 4 ? as_uint((float)(x)) : (u32)(as_ulong((double)(x)) >> 32))
typedef Real Quad __attribute__((ext_vector_type(4)));
#else
#define KALTA_SWEEP_TEMPLATE template <class Real, bool NORMALIZE, bool TALLIES = false>
#define KALTA_SWEEP(function) function<Real, NORMALIZE, TALLIES>
#define KALTA_SIGN_WORD(x) (sizeof(Real) == 4 ? __float_as_uint(x) : (u32)__double2hiint(x))
#define Quad QuadOf<Real>
#endif

KALTA_BEGIN

#if !defined(__OPENCL_VERSION__)
/// An Operand in `Real`: x is p, y is q, z is partner and w is own.
template <class Real>
struct alignas(16) QuadOf {
  Real x, y, z, w;
};
#endif

KALTA_GPU_FN u32 column_place(const struct Launch* launch, u32 j) {
  return j % STEP_GROUP * (u32)launch->column_pitch + j / STEP_GROUP;
}

/// The scale is NaN unless the window is selected.
KALTA_GPU_FN struct Gauge selected_gauge(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                         struct SideOffsets at, struct Selection selection, i64 i) {
  const struct Gauge none = {(double)NAN, 0};
  return is_selected(side_at(memory, at), selection, i)
             ? gauge_of(launch->metric, launch->precision, side_at(memory, at), i)
             : none;
}

/// Turns the ranks into cutoffs and operands: the rows', then the columns'.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void prepare_operand(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  const bool is_row = index < launch->row_operand_count;
  const i64 i = is_row ? index : index - launch->row_operand_count;
  if (!is_row && i >= STEP_GROUP * launch->column_pitch) return;
  const struct SideOffsets at = is_row ? launch->rows : launch->columns;
  double cutoff = cutoff_of(launch->metric, 0);
  if (TALLIES) {
    if (is_row && is_selected(side_at(memory, at), launch->row_selection, i))
      cutoff = tally_cutoff(memory, launch, i);
  } else if (i < at.size && launch->waiting > 0) {
    cutoff = KALTA_AT(double, at.cutoffs)[i];
  } else if (i < at.size) {
    cutoff = cutoff_of(launch->metric, *rank_to_beat(memory, launch, at, i));
    if (is_row || launch->rows.ranks != launch->columns.ranks) {
      KALTA_AT(double, at.cutoffs)[i] = cutoff;
    }
  }
  const struct Operand operand =
      operand_of(launch->metric, launch->precision, side_at(memory, at),
                 is_row ? launch->row_selection : launch->column_selection, i, cutoff);
  Quad quad = {(Real)operand.p, (Real)operand.q, (Real)operand.partner, (Real)operand.own};
  // A tally has no use for a row's partner or a column's own, and keeps their scales there.
  if (is_row) {
    if (TALLIES) quad.z = (Real)selected_gauge(memory, launch, at, launch->row_selection, i).scale;
    KALTA_AT(Quad, launch->row_operands)[i] = quad;
    return;
  }
  if (TALLIES) {
    const struct Gauge gauge = selected_gauge(memory, launch, at, launch->column_selection, i);
    KALTA_AT(struct Gauge, launch->thresholds)[i] = gauge;
    quad.w = (Real)gauge.scale;
    double slack = 0;
    for (i32 c = 0; c < STEP_GROUP; ++c)
      slack = max(slack, selected_gauge(memory, launch, at, launch->column_selection, i + c).slack);
    KALTA_AT(Real, launch->demands)[column_place(launch, i)] = (Real)slack;
  } else {
    KALTA_AT(Real, launch->thresholds)[2 * i] = quad.z;
    KALTA_AT(Real, launch->thresholds)[2 * i + 1] = quad.w;
  }
  KALTA_AT(Quad, launch->column_operands)[column_place(launch, i)] = quad;
}

/// Has its top bit set if the sum is past the threshold that a row and a column set together.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN u32 verdict(Real sum, Real row, Real column) {
  return KALTA_SIGN_WORD(NORMALIZE ? fma(row, column, -sum) : (sum - column) - row);
}

/// Whether a sweep leaves a diagonal out. `column` is its place among a lane's STEP_GROUP.
KALTA_GPU_FN bool is_left_out(const struct Launch* launch, i32 strip, i32 first_column,
                              i32 column) {
  return is_excluded(launch->layout, strip, first_column + column) ||
         (launch->is_scouting && column != 0);
}

/// Lists the suspects among STEP_GROUP adjacent sums of row `i`, from column `j` on.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void report(KALTA_GLOBAL u8* memory, const struct Launch* launch, i32 i, i32 j,
                         Real* sums) {
  const Quad row = KALTA_AT(Quad, launch->row_operands)[i];
  KALTA_GLOBAL const Real* columns = KALTA_AT(Real, launch->thresholds) + 2 * j;
  u32 bits = 0;
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    const Real partner = columns[2 * c];
    const Real own = columns[2 * c + 1];
    if (sizeof(Real) == 8 && launch->precision.sums_thresholds)
      sums[c] = fma(row.w, partner, sums[c]);
    const u32 for_row = KALTA_SWEEP(verdict)(sums[c], row.w, partner);
    bits |= (for_row | KALTA_SWEEP(verdict)(sums[c], own, row.z)) >> 31 << c;
  }
  if (bits == 0 || !is_selected(side_at(memory, launch->rows), launch->row_selection, i)) return;
  i64 place =
      KALTA_ATOMIC_ADD(&KALTA_AT(struct Counters, launch->counters)->suspects, popcount(bits));
  for (; bits != 0 && place < launch->capacity; ++place) {
    const i32 c = 31 - (i32)clz(bits);
    const struct Suspect suspect = {i, j + c, sums[c]};
    KALTA_AT(struct Suspect, launch->suspects)[place] = suspect;
    bits ^= 1U << c;
  }
}

/// Takes the same sums into a tally instead.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void tally_sums(KALTA_GLOBAL u8* memory, const struct Launch* launch, i32 i, i32 j,
                             const Real* sums) {
  const struct Metric metric = {launch->metric.window, NORMALIZE, launch->metric.centre};
  const struct Side rows = side_at(memory, launch->rows);
  if (!is_selected(rows, launch->row_selection, i)) return;
  const struct Gauge row = gauge_of(metric, launch->precision, rows, i);
  i64 gain = 0;
  _Pragma("unroll 1") for (i32 c = 0; c < STEP_GROUP; ++c) {
    const struct Gauge column = KALTA_AT(struct Gauge, launch->thresholds)[j + c];
    if (isnan(column.scale) || is_excluded(launch->layout, i, j + c)) continue;
    gain += tally_pair(memory, launch, i, j + c,
                       interval_of(metric, launch->precision, sums[c], row, column), 1);
  }
  add_to_row(memory, launch, i, gain);
}

/// Does that in registers for normalised totals, where pairs within range come in crowds. It adds
/// to the row's total and to `column_gains`, or adds nothing and returns false if any weight is in
/// doubt. The columns start at `u`, and `column_slack` is the greatest of theirs.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN bool tally_sums_at_once(KALTA_GLOBAL u8* memory, const struct Launch* launch, i32 i,
                                     Real row_scale, const Real sums[STEP_GROUP],
                                     const Quad columns[STEP_GROUP], Real column_slack, i32 u,
                                     i32 column_gains[STEP_GROUP]) {
  const struct Tally tally = launch->tally;
  const double noise =
      KALTA_AT(double, launch->rows.noise)[min(i, (i32)launch->rows.size - 1) / NOISE_BLOCK];
  const double error =
      (launch->precision.root_unit * noise + launch->precision.tiny) * row_scale * column_slack +
      0x1p-38;
  const double least = 1 - range_cutoff(tally, 1) / 2;
  // Adding 1.5 * 2^33 leaves a weight's fraction in the low 19 bits, and its floor above them.
  const double margin = 2 * tally.slope * error + 0x1p-18;
  const double offset = (tally.top - 2 * tally.slope + margin) + 0x1.8p33;
  const u32 least_fraction = (u32)(fmin(margin, 1.0) * 0x1p20) + 1;
  i32 weights[STEP_GROUP];
  bool is_certain = true;
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    const double correlation = sums[c] * row_scale * columns[(u + c) % STEP_GROUP].w;
    const u64 bits = as_ulong(fma(correlation, 2 * tally.slope, offset));
    const bool is_within =
        (correlation > least + error) & (((u32)bits & ((1U << 19) - 1)) >= least_fraction);
    is_certain &= is_within | (correlation < least - error);
    weights[c] = is_within ? (i32)(u32)(bits >> 19) : 0;
  }
  if (!is_certain) return false;
  i32 gain = 0;
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    gain += weights[c];
    column_gains[(u + c) % STEP_GROUP] += weights[c];
  }
  add_to_row(memory, launch, i, gain);
  return true;
}

KALTA_END
