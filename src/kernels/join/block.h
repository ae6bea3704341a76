#pragma once

// The shape of a sweep. A band is a few strips of rows, and a block is a band against some adjacent
// columns. At step t, cell (a, b) of a block is row strip[a] + t against column first + b + t, so
// each cell follows one diagonal and each step is an outer product.

#include "kernels/join/side.h"

KALTA_BEGIN

/// Columns and steps start at multiples of this.
enum { STEP_GROUP = 8 };

struct Layout {
  /// The rows in a strip.
  i32 height;
  /// The columns in a block.
  i32 width;
  /// The blocks in a band.
  i32 blocks;
  /// Coprime with `blocks`. A band visits them this far apart, so that the first few are a fair
  /// sample and thresholds tighten early.
  i32 stride;
  /// Pairs with column - row in this closed range are left out.
  i32 excluded_from;
  i32 excluded_to;
};

struct Block {
  i32 first_column;
  i32 first_step;
  /// No greater than first_step if the block has nothing to do.
  i32 end_step;
};

KALTA_FN bool is_excluded(struct Layout layout, i64 row, i64 column) {
  return column - row >= layout.excluded_from && column - row <= layout.excluded_to;
}

/// The block that a band visits in its `turn`. Its strips start from `top_row` to `bottom_row`.
KALTA_FN struct Block block_at(struct Layout layout, i64 columns, i32 band, i64 turn, i32 top_row,
                               i32 bottom_row) {
  const i32 place = (i32)((turn * layout.stride + band * (i64)7919) % layout.blocks);
  struct Block block;
  block.first_column = LEAD_WINDOWS - layout.height + place * layout.width;
  const i32 last_column = block.first_column + layout.width - 1;
  block.first_step = max(LEAD_WINDOWS - last_column, 0) / STEP_GROUP * STEP_GROUP;
  block.end_step = min(layout.height, (i32)columns - block.first_column);
  if (is_excluded(layout, top_row, last_column) &&
      is_excluded(layout, bottom_row, block.first_column)) {
    block.end_step = block.first_step;
  }
  return block;
}

KALTA_END
