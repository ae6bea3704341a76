#pragma once

// The walk on a GPU: a lane to a diagonal.

#include "kernels/join/gpu_settle.h"
#include "kernels/join/gpu_tally.h"
#include "kernels/join/walk.h"

KALTA_BEGIN

/// It takes the place of an Operand.
struct WalkOperand {
  struct WalkStep step;
  /// The distance that a pair must reach, as it stood at the launch; negative if none can.
  double limit;
};

KALTA_GPU_FN void prepare_walk(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  const bool is_row = index < launch->row_operand_count;
  const i64 i = is_row ? index : index - launch->row_operand_count;
  if (!is_row && i >= STEP_GROUP * launch->column_pitch) return;
  const struct SideOffsets at = is_row ? launch->rows : launch->columns;
  struct WalkOperand operand = {breaking_step(), -1};
  if (is_selected(side_at(memory, at), is_row ? launch->row_selection : launch->column_selection,
                  i)) {
    operand.step = walk_step_into(launch->metric, side_at(memory, at), i);
    if (launch->tally.keeps == KEEP_NEAREST) {
      const u64 rank = *rank_to_beat(memory, launch, at, i);
      operand.limit = rank == 0 ? -1 : distance_of(launch->metric, rank >> POSITION_BITS);
    } else if (is_row) {
      const double cutoff = tally_cutoff(memory, launch, i);
      operand.limit = launch->tally.keeps == KEEP_TOTALS ? launch->tally.farthest
                      : cutoff < 0                       ? -1
                                                         : sqrt(cutoff);
    }
  }
  KALTA_AT(struct WalkOperand, is_row ? launch->row_operands : launch->column_operands)
  [i] = operand;
}

KALTA_GPU_FN bool may_displace_now(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                   struct SideOffsets side, struct Walk walk, i64 i, i64 position) {
  return may_displace(walk, launch->metric,
                      KALTA_ATOMIC_ADD(rank_to_beat(memory, launch, side, i), 0), position);
}

/// Takes a walk on to pair (i, j), and offers that pair if it might matter.
KALTA_GPU_FN struct Walk walk_and_offer(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                        struct Walk walk, i32 i, i32 j) {
  const struct Metric metric = launch->metric;
  const struct WalkOperand row = KALTA_AT(struct WalkOperand, launch->row_operands)[i];
  const struct WalkOperand column = KALTA_AT(struct WalkOperand, launch->column_operands)[j];
  walk = step_walk(walk, metric, row.step, column.step, true);
  const double limit = max(row.limit, column.limit) * walk.scale;
  if (walk.square - walk.error > limit * fabs(limit) || max(row.limit, column.limit) < 0)
    return walk;
  const struct Side a = side_at(memory, launch->rows);
  const struct Side b = side_at(memory, launch->columns);
  if (!is_selected(a, launch->row_selection, i) || !is_selected(b, launch->column_selection, j))
    return walk;
  walk = sound_walk(walk, metric, a, i, b, j);
  if (launch->tally.keeps != KEEP_NEAREST) {
    add_to_row(memory, launch, i,
               tally_pair(memory, launch, i, j, walk_interval(walk, metric), walk.scale));
  } else if (may_displace_now(memory, launch, launch->rows, walk, i, j) ||
             may_displace_now(memory, launch, launch->columns, walk, j, i)) {
    measure_and_rank(memory, launch, i, j);
  }
  return walk;
}

/// A group takes a block of one strip.
KALTA_GPU_FN void walk_diagonal(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  KALTA_GLOBAL const i32* strip;
  const struct Block block =
      item_block(memory, launch, launch->first_item + index / launch->layout.width, 1, &strip);
  const i32 first_row = *strip;
  const i32 first_column = block.first_column + (i32)(index % launch->layout.width);
  const bool is_included = !is_excluded(launch->layout, first_row, first_column);
  struct Walk walk = broken_walk();
  for (i32 step = block.first_step; step < block.end_step; ++step) {
    if (is_included)
      walk = walk_and_offer(memory, launch, walk, first_row + step, first_column + step);
    KALTA_REUNITE();
  }
}

KALTA_END
