#pragma once

// How GPU lanes keep a tally. A side's `ranks` hold each window's total or, for KEEP_GREATEST, its
// part in the number of a pair's cell.

#include "kernels/join/gpu.h"

KALTA_BEGIN

/// The square within which row `i` wants its pairs. Only rows look for them.
KALTA_GPU_FN double tally_cutoff(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 i) {
  if (launch->tally.keeps == KEEP_TOTALS) return range_cutoff(launch->tally, 1);
  return line_cutoff(launch->tally,
                     KALTA_AT(i64, launch->cells) + KALTA_AT(i64, launch->rows.ranks)[i],
                     launch->rows.line);
}

KALTA_GPU_FN void add_to_row(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 i,
                             i64 gain) {
  if (gain != 0) KALTA_ATOMIC_ADD(KALTA_AT(u64, launch->rows.ranks) + i, gain);
}

KALTA_GPU_FN void add_to_column(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 j,
                                i64 gain) {
  if (gain != 0) KALTA_ATOMIC_ADD(KALTA_AT(u64, launch->columns.ranks) + j, gain);
}

/// Takes in a pair whose square, times that of `scale`, lies in an interval. Returns what the
/// row's total gains, which the caller adds.
KALTA_GPU_FN i64 tally_pair(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 i, i64 j,
                            struct Interval square, double scale) {
  const struct Tally tally = launch->tally;
  KALTA_GLOBAL i64* place = KALTA_AT(i64, launch->columns.ranks) + j;
  if (tally.keeps == KEEP_GREATEST) {
    place = KALTA_AT(i64, launch->cells) + KALTA_AT(i64, launch->rows.ranks)[i] + *place;
    // A cell only rises, so a stale value costs no more than time.
    if ((i64)weight_of(tally, square.low) <= *(volatile KALTA_GLOBAL i64*)place) return 0;
  }
  double weight = certain_weight(tally, square, range_cutoff(tally, scale));
  if (isnan(weight)) {
    weight = measured_weight(tally, measure(launch->metric, side_at(memory, launch->rows), i,
                                            side_at(memory, launch->columns), j));
  }
  if (tally.keeps == KEEP_GREATEST) {
    KALTA_ATOMIC_MAX_SIGNED(place, weight);
    return 0;
  }
  add_to_column(memory, launch, j, (i64)weight);
  return (i64)weight;
}

KALTA_END
