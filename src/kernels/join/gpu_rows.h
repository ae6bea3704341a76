#pragma once

// The GPU kernels for one window against many.

#include "kernels/join/gpu.h"
#include "kernels/join/row_launch.h"
#include "kernels/join/rows.h"

/// Declares the lane's item, or leaves the kernel if it has none.
#define KALTA_TAKE_ITEM(item)                  \
  const i64 item = launch->first_item + index; \
  if (item >= launch->end_item) return

KALTA_BEGIN

KALTA_GPU_FN void measure_rows(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch, i64 index) {
  KALTA_TAKE_ITEM(cell);
  const double distance =
      measure_any(launch->metric, side_at(memory, launch->query), cell / launch->columns,
                  side_at(memory, launch->series), launch->first_column + cell % launch->columns);
  KALTA_AT(double, launch->table)[cell] = on_grid(launch->metric, distance);
}

KALTA_GPU_FN void least_in_column(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch,
                                  i64 index) {
  KALTA_TAKE_ITEM(column);
  double least = (double)INFINITY;
  for (i64 row = 0; row < launch->query.size; ++row)
    least = min(least, KALTA_AT(double, launch->table)[row * launch->columns + column]);
  KALTA_AT(double, launch->column_least)[column] = least;
}

/// From the table to its spare.
KALTA_GPU_FN void roll_least(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch, i64 index) {
  KALTA_TAKE_ITEM(cell);
  KALTA_GLOBAL const double* table = KALTA_AT(double, launch->table);
  const bool has_ahead = cell % launch->columns + launch->reach < launch->columns;
  KALTA_AT(double, launch->spare)
  [cell] = min(table[cell], table[has_ahead ? cell + launch->reach : cell]);
}

/// How many of a stretch's nearest distances, in both directions, have bits under `limit`.
KALTA_GPU_FN i64 count_under(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch, i64 stretch,
                             u64 limit) {
  i64 count = 0;
  for (i64 part = 0; part < launch->query.size; ++part) {
    count += KALTA_AT(u64, launch->column_least)[stretch + part] < limit;
    count += KALTA_AT(u64, launch->table)[part * launch->columns + stretch] < limit;
  }
  return count;
}

/// Distances order as their bits do, so the one of a rank is found a bit at a time. On the grid,
/// the last 18 are 0.
KALTA_GPU_FN void select_mpdist(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch,
                                i64 index) {
  KALTA_TAKE_ITEM(stretch);
  const i64 finite = count_under(memory, launch, stretch, as_ulong((double)INFINITY));
  const i64 rank = min(launch->rank, finite - 1);
  u64 bits = 0;
  for (u64 bit = 1UL << 62; bit >= 1UL << 18 && finite > 0; bit >>= 1) {
    if (count_under(memory, launch, stretch, bits | bit) <= rank) bits |= bit;
  }
  KALTA_AT(double, launch->out)[stretch] = finite > 0 ? as_double(bits) : (double)INFINITY;
}

/// LB_Keogh.
KALTA_GPU_FN void bound_warp(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch, i64 index) {
  KALTA_TAKE_ITEM(column);
  const struct Side series = side_at(memory, launch->series);
  const i64 start = launch->first_column + column;
  const struct Frame frame = frame_of(launch->metric, series, start);
  double square = 0;
  for (i32 k = 0; k < launch->metric.window; ++k) {
    const double value = in_frame(frame, series.value[start + k]);
    const double excess = value - min(max(value, KALTA_AT(double, launch->lower)[k]),
                                      KALTA_AT(double, launch->upper)[k]);
    square += excess * excess;
  }
  KALTA_AT(double, launch->out)[column] = warp_bound(launch->metric, square, series.grade[start]);
}

/// Leaves in `out` the last sum that it reached, or -1 if it passed the cutoff. A row of the table
/// has a place for each query value within the band, and one that stays infinite.
KALTA_GPU_FN void measure_warp(KALTA_GLOBAL u8* memory, const struct RowLaunch* launch, i64 index) {
  KALTA_TAKE_ITEM(lane);
  KALTA_GLOBAL double* out = KALTA_AT(double, launch->out) + lane;
  KALTA_GLOBAL double* cells = KALTA_AT(double, launch->table) + lane;
  const i64 band = launch->band;
  const i64 pitch = launch->columns;
  if (launch->first_row == 0) {
    for (i64 place = 0; place <= 2 * band + 1; ++place)
      cells[place * pitch] = place == band ? 0 : (double)INFINITY;
  } else if (*out < 0) {
    return;
  }
  const struct Side series = side_at(memory, launch->series);
  const i64 start = KALTA_AT(i64, launch->starts)[lane];
  const struct Frame frame = frame_of(launch->metric, series, start);
  double left = 0;
  for (i64 i = launch->first_row; i < launch->end_row && left >= 0; ++i) {
    const double value = in_frame(frame, series.value[start + i]);
    const i64 first = max(band - i, (i64)0);
    const i64 last = min(2 * band, band + launch->metric.window - 1 - i);
    double corner = cells[first * pitch];
    double least = (double)INFINITY;
    left = (double)INFINITY;
    for (i64 place = first; place <= last; ++place) {
      const double above = cells[(place + 1) * pitch];
      const double gap =
          (value - KALTA_AT(double, launch->shape)[i - band + place]) * launch->scale;
      left = gap * gap + min(min(above, corner), left);
      cells[place * pitch] = left;
      corner = above;
      least = min(least, left);
    }
    if (least > launch->cutoff) left = -1;
  }
  *out = left;
}

KALTA_END
