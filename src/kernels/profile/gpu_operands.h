#pragma once

// What a GPU sweep reads, and how it lists suspects. `Real` and `NORMALIZE` are template parameters
// in CUDA and macros in OpenCL.

#include "kernels/profile/gpu.h"

#if defined(__OPENCL_VERSION__)
#define KALTA_SWEEP_TEMPLATE
#define KALTA_SWEEP(function) function
#define KALTA_SIGN_WORD(x) \
  (sizeof(Real) == 4 ? as_uint((float)(x)) : (u32)(as_ulong((double)(x)) >> 32))
typedef Real Quad __attribute__((ext_vector_type(4)));
#else
#define KALTA_SWEEP_TEMPLATE template <class Real, bool NORMALIZE>
#define KALTA_SWEEP(function) function<Real, NORMALIZE>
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

/// Turns the ranks into ceilings and operands: the rows', then the columns'.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void prepare_operand(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  const bool is_row = index < launch->row_operand_count;
  const i64 i = is_row ? index : index - launch->row_operand_count;
  if (!is_row && i >= STEP_GROUP * launch->column_pitch) return;
  const struct SideOffsets at = is_row ? launch->rows : launch->columns;
  double ceiling = ceiling_of(launch->metric, 0);
  if (i < at.size && launch->waiting > 0) {
    ceiling = KALTA_AT(double, at.ceilings)[i];
  } else if (i < at.size) {
    ceiling = ceiling_of(launch->metric, *rank_to_beat(memory, launch, at, i));
    if (is_row || launch->rows.ranks != launch->columns.ranks) {
      KALTA_AT(double, at.ceilings)[i] = ceiling;
    }
  }
  const struct Operand operand =
      operand_of(launch->metric, launch->precision, side_at(memory, at),
                 is_row ? launch->row_selection : launch->column_selection, i, ceiling);
  const Quad quad = {(Real)operand.p, (Real)operand.q, (Real)operand.partner, (Real)operand.own};
  if (is_row) {
    KALTA_AT(Quad, launch->row_operands)[i] = quad;
  } else {
    KALTA_AT(Quad, launch->column_operands)[column_place(launch, i)] = quad;
    KALTA_AT(Real, launch->thresholds)[2 * i] = quad.z;
    KALTA_AT(Real, launch->thresholds)[2 * i + 1] = quad.w;
  }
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

KALTA_END
