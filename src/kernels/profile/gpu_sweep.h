#pragma once

// The multiply-add sweep of CUDA and OpenCL. `Real` and `NORMALIZE` are template parameters in one
// and macros in the other. LANES is the size of a group.
//
// A lane holds LANE_STRIPS by STEP_GROUP sums. Its columns move on by one at each step, so with the
// steps unrolled it loads one new column a step and renames the rest.
//
// The two tests of filter.h cost as much as the sum, so they are made one. A column's *demand* is
// its own threshold with its partner taken out, which a row can put in its own terms. Each row then
// tests all of a lane's columns against the loosest of their demands and its own threshold.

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
/// An Operand in `Real`: x is p, y is q, z is partner and w is own, or for a column the
/// loosest demand of the group that starts there.
template <class Real>
struct alignas(16) QuadOf {
  Real x, y, z, w;
};
#endif

enum {
  /// The demand of a column that wants nothing: far above any correlation.
  NO_CORRELATION = 4,
  /// The values of a window that are in team memory at once, while a block starts.
  STAGE = 128,
  STAGE_PITCH = LANES + STAGE / STEP_GROUP + 1,
  /// After that it holds the operands of STAGED_STEPS steps: the rows', then the columns'.
  STAGED_ROWS = LANE_STRIPS * STAGED_STEPS,
  OPERAND_PITCH = LANES + (i32)STAGED_STEPS / STEP_GROUP,
  STAGED_REALS = 4 * (STAGED_ROWS + STEP_GROUP * OPERAND_PITCH),
  /// Suspects are put aside for so many steps, which keeps their code out of most of the loop.
  PENDING_STEPS = 4,
};

KALTA_GPU_FN u32 column_place(const struct Launch* launch, u32 j) {
  return j % STEP_GROUP * (u32)launch->column_pitch + j / STEP_GROUP;
}

/// Loosened to cover its own rounding, and that of its use.
KALTA_GPU_FN double demand_of(const struct Launch* launch, struct Operand operand) {
  const double rounding = 4 * launch->precision.root_unit * launch->precision.root_unit;
  if (!launch->metric.normalize) {
    return (operand.own - operand.partner) + rounding * (fabs(operand.own) + fabs(operand.partner));
  }
  const double correlation = min(operand.own / operand.partner, (double)NO_CORRELATION);
  return correlation - rounding * fabs(correlation);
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
    const bool counts = is_selected(side_at(memory, at), launch->column_selection, i);
    const double none = launch->metric.normalize ? NO_CORRELATION : operand.own;
    KALTA_AT(Real, launch->demands)[i] = (Real)(counts ? demand_of(launch, operand) : none);
  }
}

KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void pool_demands(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 j) {
  const i64 end = min(j + launch->pooled_columns, STEP_GROUP * launch->column_pitch);
  if (j >= end) return;
  KALTA_GLOBAL const Real* demands = KALTA_AT(Real, launch->demands);
  Real loosest = demands[j];
  for (i64 other = j + 1; other < end; ++other) {
    loosest =
        launch->metric.normalize ? fmin(loosest, demands[other]) : fmax(loosest, demands[other]);
  }
  KALTA_AT(Real, launch->column_operands)[4 * column_place(launch, j) + 3] = loosest;
}

/// The looser of a row's own threshold and a column's demand.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN Real joint_threshold(Real partner, Real own, Real demand) {
  return NORMALIZE ? fmin(own, partner * demand) : fmax(own, partner + demand);
}

/// Has its top bit set if the sum is past the threshold.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN u32 verdict(Real sum, Real threshold, Real partner) {
  return KALTA_SIGN_WORD(NORMALIZE ? fma(threshold, partner, -sum) : (sum - partner) - threshold);
}

/// Lists the suspects among STEP_GROUP adjacent sums of row `i`, from column `j` on, now with each
/// column's own demand. `held_back` is a threshold that was subtracted from the sums.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void report(KALTA_GLOBAL u8* memory, const struct Launch* launch, i32 i, i32 j,
                         Real* sums, Real held_back) {
  const Quad row = KALTA_AT(Quad, launch->row_operands)[i];
  u32 bits = 0;
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    const Real partner =
        KALTA_AT(Real, launch->column_operands)[4 * column_place(launch, j + c) + 2];
    const Real demand = KALTA_AT(Real, launch->demands)[j + c];
    if (held_back != 0) sums[c] = fma(held_back, partner, sums[c]);
    const Real threshold = KALTA_SWEEP(joint_threshold)(row.z, row.w, demand);
    bits |= KALTA_SWEEP(verdict)(sums[c], threshold, partner) >> 31 << c;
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

/// Copies the operands of the steps from `step` on to team memory.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN void stage_operands(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                 KALTA_GLOBAL const i32* strips, i32 first_column, i32 step,
                                 i32 lane, KALTA_LOCAL Quad* staged) {
  KALTA_BARRIER();
  KALTA_UNROLL for (i32 done = 0; done < STAGED_ROWS; done += LANES) {
    const i32 strip = strips[done / STAGED_STEPS];
    staged[done + lane] =
        KALTA_AT(Quad, launch->row_operands)[strip + step + done % STAGED_STEPS + lane];
  }
  KALTA_UNROLL for (u32 done = 0; done < STEP_GROUP * OPERAND_PITCH; done += LANES) {
    const u32 at = done + lane;
    const u32 j = first_column + step + at % OPERAND_PITCH * STEP_GROUP + at / OPERAND_PITCH;
    staged[STAGED_ROWS + at] = KALTA_AT(Quad, launch->column_operands)[column_place(launch, j)];
  }
  KALTA_BARRIER();
}

/// Takes step `u` of a group. Returns a word whose top bit is set if any sum is past its threshold.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN u32 take_step(Real sum[LANE_STRIPS][STEP_GROUP], KALTA_LOCAL const Quad* rows,
                           const Quad column[STEP_GROUP], i32 u, u32 signs[LANE_STRIPS]) {
  u32 any = 0;
  KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
    const Quad row = rows[r * STAGED_STEPS + u];
    const Real threshold = KALTA_SWEEP(joint_threshold)(row.z, row.w, column[u].w);
    signs[r] = 0;
    KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
      const Quad other = column[(u + c) % STEP_GROUP];
      sum[r][c] = KALTA_SWEEP(advance)(sum[r][c], row, other);
      signs[r] |= KALTA_SWEEP(verdict)(sum[r][c], threshold, other.z);
    }
    any |= signs[r];
  }
  return any;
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

  KALTA_LOCAL Quad* operands = (KALTA_LOCAL Quad*)staged;
  Real pending[PENDING_STEPS * LANE_STRIPS][STEP_GROUP];
  for (i32 stage = block.first_step; stage < block.end_step; stage += STAGED_STEPS) {
    KALTA_SWEEP(stage_operands)(memory, launch, strips, block.first_column, stage, lane, operands);
    KALTA_LOCAL const Quad* rows = operands;
    KALTA_LOCAL const Quad* columns = operands + STAGED_ROWS + lane;
    Quad column[STEP_GROUP];
    KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) column[c] = columns[c * OPERAND_PITCH];

    const i32 end = min(stage + STAGED_STEPS, block.end_step);
    for (i32 step = stage; step < end; step += STEP_GROUP, rows += STEP_GROUP) {
      ++columns;
      u32 flagged = 0;
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        u32 signs[LANE_STRIPS];
        const u32 any = KALTA_SWEEP(take_step)(sum, rows, column, u, signs);
        column[u] = columns[u * OPERAND_PITCH];
        if (__builtin_expect((i32)any < 0, 0)) {
          KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
            const i32 place = u % PENDING_STEPS * LANE_STRIPS + r;
            flagged |= signs[r] >> 31 << place;
            KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) pending[place][c] = sum[r][c];
          }
        }
        while ((u + 1) % PENDING_STEPS == 0 && __builtin_expect(flagged != 0, 0)) {
          const i32 place = 31 - (i32)clz(flagged);
          const i32 then = step + u + 1 - PENDING_STEPS + place / LANE_STRIPS;
          KALTA_SWEEP(report)
          (memory, launch, strips[place % LANE_STRIPS] + then,
           block.first_column + lane * STEP_GROUP + then, pending[place], 0);
          flagged ^= 1U << place;
        }
      }
    }
  }
}

KALTA_END
