#pragma once

// The argument of every GPU kernel. A searcher has one buffer, and arrays are offsets into it.

#include "kernels/profile/block.h"
#include "kernels/profile/filter.h"

KALTA_BEGIN

enum {
  /// A lane's sums in the multiply-add sweep: so many strips, by STEP_GROUP columns.
  LANE_STRIPS = 4,
  /// The steps whose operands it keeps in team memory. A group's lanes divide it.
  STAGED_STEPS = 64,
  /// The block of the tensor-core sweep, and its lanes.
  TENSOR_STRIPS = 16,
  TENSOR_WIDTH = 256,
  TENSOR_LANES = 128,
};

struct SideOffsets {
  i64 value;
  i64 mean;
  i64 norm;
  i64 noise;
  i64 grade;
  /// `k` for each window, in order.
  i64 ranks;
  /// In a sweep, the bits of each window's ceiling. In a walk, its rank to beat at the launch.
  i64 ceilings;
  i64 size;
};

struct Suspect {
  i32 row;
  i32 column;
  double sum;
};

struct Counters {
  /// Those past the list's capacity are counted and lost.
  u64 suspects;
  u64 measured;
};

struct Launch {
  struct Metric metric;
  struct Precision precision;
  struct Layout layout;
  struct Selection row_selection;
  struct Selection column_selection;
  struct SideOffsets rows;
  struct SideOffsets columns;
  i64 k;

  /// Four numbers for each of `row_operand_count` rows, in the order of Operand.
  i64 row_operands;
  i64 row_operand_count;
  /// Column j is at (j % STEP_GROUP) * column_pitch + j / STEP_GROUP, where adjacent lanes read
  /// adjacent operands.
  i64 column_operands;
  i64 column_pitch;
  /// Each column's partner and own, in plain order.
  i64 thresholds;
  /// One for each column, placed as its operand is; see gpu_pool.h.
  i64 demands;
  i64 strips;
  i64 bands;
  i64 suspects;
  i64 capacity;
  i64 counters;

  /// Group g takes block first_item + g; the items go through the bands before the next turn.
  i64 first_item;
  /// Whether to follow only one diagonal in STEP_GROUP, for the sake of first thresholds.
  i64 is_scouting;
  /// For the kernels that read the list.
  i64 suspect_count;
};

KALTA_END
