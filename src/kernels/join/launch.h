#pragma once

// The argument of every GPU kernel. A searcher has one buffer, and arrays are offsets into it.

#include "kernels/join/block.h"
#include "kernels/join/tally.h"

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
  /// The group of every kernel of the screen.
  SCREEN_LANES = 256,
  /// The lanes that describe one core, and those that follow up one hit.
  CORE_LANES = 32,
  HIT_LANES = 16,
  /// The most blocks that one group of a screen takes.
  SCREEN_TURNS = 64,
  /// Of a core's features, those that are not its values.
  SPARE_FEATURES = 3,
  CORE_IS_LEFT = 1 << 30,
};

struct SideOffsets {
  i64 value;
  i64 mean;
  i64 norm;
  i64 noise;
  i64 grade;
  /// `k` for each window, in order.
  i64 ranks;
  /// The bits of each window's cutoff.
  i64 cutoffs;
  i64 size;
  struct Line line;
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
  /// The pairs of cores that passed a screen, and those of them that were then summed directly.
  u64 hits;
  u64 summed;
  /// The cores whose windows the screen has left to a sweep.
  u64 left;
};

/// What a hit needs of a core beyond its features.
struct CoreSummary {
  double norm;
  /// Its mean less that of its first window, times the root of its length.
  double shift;
};

/// Every `stride`th core of a side. Their count fills a whole number of blocks.
struct Cores {
  i64 features;
  i64 summaries;
  /// Four floats for each, in the order of CoreThresholds.
  i64 thresholds;
  /// A u32 for each: how often its own thresholds were reached, or CORE_IS_LEFT and more.
  i64 tallies;
  i32 stride;
  i32 count;
};

/// See screen.h. The strides are coprime and `span` is their product, so every diagonal meets a
/// pair of cores once in `span` steps.
struct Screen {
  i32 span;
  /// The float16 numbers that stand for a core.
  i32 features;
  struct Cores rows;
  struct Cores columns;
  /// Coprime with the number of bands, as a Layout's stride is with its blocks.
  i64 band_stride;
  /// A list of Suspect: the first pair of each span, and the likeness.
  i64 hits;
  i64 capacity;
};

/// The first window of a side's core.
KALTA_FN i32 first_window(const struct Screen* screen, i32 stride, i32 core) {
  return LEAD_WINDOWS + 1 - screen->span + core * stride;
}

struct Launch {
  struct Metric metric;
  struct Precision precision;
  struct Layout layout;
  struct Selection row_selection;
  struct Selection column_selection;
  struct SideOffsets rows;
  struct SideOffsets columns;
  struct Screen screen;
  struct Tally tally;
  /// An i64 for each cell of a tally that keeps the greatest.
  i64 cells;
  i64 k;

  /// Four numbers for each of `row_operand_count` rows, in the order of Operand.
  i64 row_operands;
  i64 row_operand_count;
  /// Column j is at (j % STEP_GROUP) * column_pitch + j / STEP_GROUP, where adjacent lanes read
  /// adjacent operands.
  i64 column_operands;
  i64 column_pitch;
  /// Each column's partner and own, in plain order. For a tally, its Gauge; the scale is NaN unless
  /// it is selected.
  i64 thresholds;
  /// One for each column, placed as its operand is; see gpu_pool.h. For a tally, the greatest slack
  /// of the STEP_GROUP columns from it on.
  i64 demands;
  i64 strips;
  i64 bands;
  i64 suspects;
  /// A second list, for those that wait.
  i64 sifted;
  i64 capacity;
  i64 counters;

  /// Group g takes block first_item + g; the items go through the bands before the next turn.
  i64 first_item;
  i64 end_item;
  /// Whether to follow only one diagonal in STEP_GROUP, for the sake of first thresholds.
  i64 is_scouting;
  /// For the kernels that read the list. Only settling starts past its head.
  i64 first_suspect;
  i64 suspect_count;
  /// Suspects of earlier launches that head the list. Cutoffs count them, and ranks do not yet.
  i64 waiting;
};

KALTA_END
