#pragma once

// The multiply-add sweep of CUDA and OpenCL. `Real`, `NORMALIZE` and `MUTUAL` (whether the columns
// seek neighbours too) are template parameters in one and macros in the other. LANES is the size of
// a group.
//
// A lane holds LANE_STRIPS by STEP_GROUP sums. Its columns move on by one at each step, so with the
// steps unrolled it loads one new column a step and renames the rest.

#include "kernels/profile/gpu.h"

#if defined(__OPENCL_VERSION__)
#define KALTA_SWEEP_TEMPLATE
#define KALTA_SWEEP(function) function
#define KALTA_RARE_FN static __attribute__((noinline))
#define KALTA_SIGN_WORD(x) \
  (sizeof(Real) == 4 ? as_uint((float)(x)) : (u32)(as_ulong((double)(x)) >> 32))
typedef Real Quad __attribute__((ext_vector_type(4)));
#else
#define KALTA_SWEEP_TEMPLATE template <class Real, bool NORMALIZE, bool MUTUAL>
#define KALTA_SWEEP(function) function<Real, NORMALIZE, MUTUAL>
#define KALTA_RARE_FN __device__ __noinline__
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

enum {
  /// The values of a window that are in team memory at once, while a block starts.
  STAGE = 128,
  STAGE_PITCH = LANES + STAGE / STEP_GROUP + 1,
  STAGED_REALS = LANE_STRIPS * STAGE + STEP_GROUP * STAGE_PITCH,
};

KALTA_GPU_FN i64 column_place(const struct Launch* launch, i64 j) {
  return j % STEP_GROUP * launch->column_pitch + j / STEP_GROUP;
}

/// Turns the ranks into ceilings and operands: the rows', then the columns'.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void prepare_operand(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  const bool is_row = index < launch->row_operand_count;
  const i64 i = is_row ? index : index - launch->row_operand_count;
  if (!is_row && i >= STEP_GROUP * launch->column_pitch) return;
  const struct SideOffsets at = is_row ? launch->rows : launch->columns;
  const double ceiling =
      ceiling_of(launch->metric, i < at.size ? *rank_to_beat(memory, launch, at, i) : 0);
  if (i < at.size && (is_row || launch->rows.ranks != launch->columns.ranks)) {
    KALTA_AT(double, at.ceilings)[i] = ceiling;
  }
  const struct Operand operand =
      operand_of(launch->metric, launch->precision, side_at(memory, at),
                 is_row ? launch->row_selection : launch->column_selection, i, ceiling);
  const Quad quad = {(Real)operand.p, (Real)operand.q, (Real)operand.partner, (Real)operand.own};
  if (is_row) {
    KALTA_AT(Quad, launch->row_operands)[i] = quad;
  } else {
    KALTA_AT(Quad, launch->column_operands)[column_place(launch, i)] = quad;
  }
}

/// Has its top bit set if the sum is past either threshold.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN u32 verdict(Real sum, Quad row, Quad column) {
  const Real for_row = NORMALIZE ? fma(row.w, column.z, -sum) : (sum - column.z) - row.w;
  const Real for_column = NORMALIZE ? fma(row.z, column.w, -sum) : (sum - row.z) - column.w;
  return KALTA_SIGN_WORD(for_row) | (MUTUAL ? KALTA_SIGN_WORD(for_column) : 0);
}

/// Lists the suspects among STEP_GROUP adjacent sums of row `i`, from column `j` on.
KALTA_SWEEP_TEMPLATE
KALTA_RARE_FN void report(KALTA_GLOBAL u8* memory, const struct Launch* launch, i32 i, i32 j,
                          Real* sums) {
  if (!is_selected(side_at(memory, launch->rows), launch->row_selection, i)) return;
  const Quad row = KALTA_AT(Quad, launch->row_operands)[i];
  u32 bits = 0;
  for (i32 c = 0; c < STEP_GROUP; ++c) {
    const Quad column = KALTA_AT(Quad, launch->column_operands)[column_place(launch, j + c)];
    if (launch->precision.sums_thresholds) sums[c] = fma(row.w, column.z, sums[c]);
    const bool is_suspect =
        KALTA_SWEEP(verdict)(sums[c], row, column) >> 31 &&
        is_selected(side_at(memory, launch->columns), launch->column_selection, j + c);
    bits |= (is_suspect ? 1U : 0U) << c;
  }
  if (bits == 0) return;
  i64 place =
      KALTA_ATOMIC_ADD(&KALTA_AT(struct Counters, launch->counters)->suspects, popcount(bits));
  for (; bits != 0 && place < launch->capacity; ++place) {
    const i32 c = 31 - (i32)clz(bits);
    const struct Suspect suspect = {i, j + c, sums[c]};
    KALTA_AT(struct Suspect, launch->suspects)[place] = suspect;
    bits ^= 1U << c;
  }
}

/// Sums the pairs just before the block's first step.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void start_sums(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                             struct Block block, KALTA_GLOBAL const i32* strips, i32 lane,
                             KALTA_LOCAL Real* staged, Real sum[LANE_STRIPS][STEP_GROUP]) {
  const struct Metric metric = {launch->metric.window, NORMALIZE, launch->metric.centre};
  const struct Precision precision = launch->precision;
  const struct Side rows = side_at(memory, launch->rows);
  const struct Side columns = side_at(memory, launch->columns);
  const i32 first = block.first_column + block.first_step - 1;
  const double level = column_level(metric, columns, first);
  KALTA_LOCAL Real* staged_columns = staged + LANE_STRIPS * STAGE;

  Real mean[STEP_GROUP];
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    mean[c] = (Real)column_mean(metric, precision, columns, first + lane * STEP_GROUP + c, level);
    KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) sum[r][c] = 0;
  }
  for (i32 done = 0; done < metric.window; done += STAGE) {
    const i32 count = min((i32)STAGE, metric.window - done);
    KALTA_BARRIER();
    for (i32 at = lane; at < LANE_STRIPS * count; at += LANES) {
      const i32 i = min(strips[at % LANE_STRIPS] + block.first_step, (i32)rows.size) - 1;
      staged[at] = (Real)row_sample(metric, precision, rows, i, done + at / LANE_STRIPS);
    }
    for (i32 at = lane; at < LANES * STEP_GROUP + count; at += LANES) {
      const i64 k = min((i64)first + done + at, columns.size + metric.window - 2);
      staged_columns[at % STEP_GROUP * STAGE_PITCH + at / STEP_GROUP] =
          (Real)clamp_size(columns.value[k] - level, precision.limit);
    }
    KALTA_BARRIER();

    Real column[STEP_GROUP];
    KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
      column[c] = staged_columns[c * STAGE_PITCH + lane];
    }
    for (i32 k = 0; k < count; k += STEP_GROUP) {
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        if (k + u < count) {
          KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
            const Real x = staged[(k + u) * LANE_STRIPS + r];
            KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
              const Real y = column[(u + c) % STEP_GROUP];
              sum[r][c] = NORMALIZE ? fma(x, y - mean[c], sum[r][c]) : fma(x - y, x - y, sum[r][c]);
            }
          }
          column[u] = staged_columns[u * STAGE_PITCH + lane + k / STEP_GROUP + 1];
        }
      }
    }
  }

  KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
    KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
      if (is_excluded(launch->layout, strips[r], block.first_column + lane * STEP_GROUP + c)) {
        sum[r][c] = (Real)excluded_sum(metric, precision);
      }
    }
  }
}

KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN Real advance(Real sum, Quad row, Quad column) {
  if (NORMALIZE) return fma(row.y, column.x, fma(row.x, column.y, sum));
  const Real entering = row.x - column.x;
  const Real leaving = row.y - column.y;
  return fma(-leaving, leaving, fma(entering, entering, sum));
}

KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void sweep_block(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 group,
                              i32 lane, KALTA_LOCAL Real* staged) {
  KALTA_GLOBAL const i32* strips;
  const struct Block block =
      item_block(memory, launch, launch->first_item + group, LANE_STRIPS, &strips);
  if (block.end_step <= block.first_step) return;
  Real sum[LANE_STRIPS][STEP_GROUP];
  KALTA_SWEEP(start_sums)(memory, launch, block, strips, lane, staged, sum);

  const i32 own_column = block.first_column + lane * STEP_GROUP;
  const i32 pitch = (i32)launch->column_pitch;
  KALTA_GLOBAL const Quad* columns =
      KALTA_AT(Quad, launch->column_operands) + (own_column + block.first_step) / STEP_GROUP;
  KALTA_GLOBAL const Quad* rows[LANE_STRIPS];
  Quad row[LANE_STRIPS];
  Quad column[STEP_GROUP];
  KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
    rows[r] = KALTA_AT(Quad, launch->row_operands) + strips[r] + block.first_step;
    row[r] = *rows[r];
  }
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) column[c] = columns[c * pitch];

  for (i32 step = block.first_step; step < block.end_step; step += STEP_GROUP) {
    ++columns;
    KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
      // Loads come a step ahead, as the compiler will not move them over the branch below.
      const Quad next_column = columns[u * pitch];
      u32 signs[LANE_STRIPS];
      u32 any = 0;
      KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
        const Quad now = row[r];
        row[r] = rows[r][u + 1];
        signs[r] = 0;
        KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
          sum[r][c] = KALTA_SWEEP(advance)(sum[r][c], now, column[(u + c) % STEP_GROUP]);
          signs[r] |= KALTA_SWEEP(verdict)(sum[r][c], now, column[(u + c) % STEP_GROUP]);
        }
        any |= signs[r];
      }
      if (__builtin_expect((i32)any < 0, 0)) {
        KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
          if ((i32)signs[r] >= 0) continue;
          Real copy[STEP_GROUP];
          KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) copy[c] = sum[r][c];
          KALTA_SWEEP(report)(memory, launch, strips[r] + step + u, own_column + step + u, copy);
        }
      }
      column[u] = next_column;
    }
    KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) rows[r] += STEP_GROUP;
  }
}

KALTA_END
