#pragma once

// The multiply-add sweep of CUDA and OpenCL. LANES is the size of a group.
//
// A lane holds LANE_STRIPS by STEP_GROUP sums. Its columns move on by one at each step, so with the
// steps unrolled it loads one new column a step and renames the rest.

#include "kernels/join/gpu_pool.h"

KALTA_BEGIN

enum {
  /// The values of a window that are in team memory at once, while a block starts.
  STAGE = 128,
  STAGE_PITCH = LANES + STAGE / STEP_GROUP + 1,
  /// After that it holds the operands of STAGED_STEPS steps: the rows', the columns', and the
  /// pools' demands.
  STAGED_ROWS = LANE_STRIPS * STAGED_STEPS,
  OPERAND_PITCH = LANES + (i32)STAGED_STEPS / STEP_GROUP,
  STAGED_COLUMNS = OPERAND_PITCH * (i32)STEP_GROUP,
  STAGED_DEMANDS_AT = 4 * (STAGED_ROWS + STAGED_COLUMNS),
  STAGED_REALS = STAGED_DEMANDS_AT + STAGED_COLUMNS,
  /// Suspects are put aside for so many steps, which keeps their code out of most of the loop.
  PENDING_STEPS = 4,
};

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
      if (is_left_out(launch, strips[r], block.first_column + lane * STEP_GROUP, c)) {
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
    const Quad row =
        KALTA_AT(Quad, launch->row_operands)[strip + step + done % STAGED_STEPS + lane];
    staged[done + lane] = TALLIES ? row : KALTA_SWEEP(row_for_pools)(launch, row);
  }
  KALTA_UNROLL for (u32 done = 0; done < STAGED_COLUMNS; done += LANES) {
    const u32 at = done + lane;
    const u32 j = first_column + step + at % OPERAND_PITCH * STEP_GROUP + at / OPERAND_PITCH;
    staged[STAGED_ROWS + at] = KALTA_AT(Quad, launch->column_operands)[column_place(launch, j)];
    ((KALTA_LOCAL Real*)staged)[STAGED_DEMANDS_AT + at] =
        KALTA_AT(Real, launch->demands)[column_place(launch, j)];
  }
  KALTA_BARRIER();
}

/// Takes step `u` of a group. Returns a word whose top bit is set if any sum is past its threshold.
KALTA_SWEEP_TEMPLATE
KALTA_GPU_FN u32 take_step(Real sum[LANE_STRIPS][STEP_GROUP], KALTA_LOCAL const Quad* rows,
                           const Quad column[STEP_GROUP], Real demand, i32 u,
                           u32 signs[LANE_STRIPS]) {
  u32 any = 0;
  KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
    const Quad row = rows[r * STAGED_STEPS + u];
    // Only the rows of a tally look for pairs, so it has one test without pooling.
    const Real threshold =
        TALLIES ? row.w : KALTA_SWEEP(pooled_threshold)(row, column[u].w, demand);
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
  const bool keeps_gains = TALLIES && NORMALIZE && launch->tally.keeps == KEEP_TOTALS;
  const i32 lane_column = block.first_column + lane * STEP_GROUP;
  i32 column_gains[STEP_GROUP] = {0};
  i32 step = block.first_step;
  for (i32 stage = block.first_step; stage < block.end_step; stage += STAGED_STEPS) {
    KALTA_SWEEP(stage_operands)(memory, launch, strips, block.first_column, stage, lane, operands);
    KALTA_LOCAL const Quad* rows = operands;
    KALTA_LOCAL const Quad* columns = operands + STAGED_ROWS + lane;
    KALTA_LOCAL const Real* demands = staged + STAGED_DEMANDS_AT + lane;
    Quad column[STEP_GROUP];
    KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) column[c] = columns[c * OPERAND_PITCH];

    const i32 end = min(stage + STAGED_STEPS, block.end_step);
    for (; step < end; step += STEP_GROUP, rows += STEP_GROUP, ++demands) {
      ++columns;
      u32 flagged = 0;
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        u32 signs[LANE_STRIPS];
        const Real demand = demands[u * OPERAND_PITCH];
        u32 any = KALTA_SWEEP(take_step)(sum, rows, column, demand, u, signs);
        if (keeps_gains) {
          any = 0;
          KALTA_UNROLL for (i32 r = 0; r < LANE_STRIPS; ++r) {
            if ((i32)signs[r] < 0 &&
                KALTA_SWEEP(tally_sums_at_once)(memory, launch, strips[r] + step + u,
                                                rows[r * STAGED_STEPS + u].z, sum[r], column,
                                                demand, u, column_gains)) {
              signs[r] = 0;
            }
            any |= signs[r];
          }
          add_to_column(memory, launch, lane_column + step + u, column_gains[u]);
          column_gains[u] = 0;
        }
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
          const i32 i = strips[place % LANE_STRIPS] + then;
          const i32 j = lane_column + then;
          if (TALLIES) {
            KALTA_SWEEP(tally_sums)(memory, launch, i, j, pending[place]);
          } else {
            KALTA_SWEEP(report)(memory, launch, i, j, pending[place]);
          }
          flagged ^= 1U << place;
        }
      }
    }
  }
  KALTA_UNROLL for (i32 c = 0; c < STEP_GROUP; ++c) {
    add_to_column(memory, launch, lane_column + step + c, column_gains[c]);
  }
}

KALTA_END
