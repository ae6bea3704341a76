#pragma once

// The GPU kernels that lower ranks from a sweep's suspects. `index` numbers the
// lanes of a launch.

#include "kernels/join/gpu.h"
#include "kernels/join/measure.h"

KALTA_BEGIN

/// A sweep does not stop to ask whether a suspect's column is selected.
KALTA_GPU_FN bool has_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  return index < launch->suspect_count &&
         is_selected(side_at(memory, launch->columns), launch->column_selection,
                     KALTA_AT(struct Suspect, launch->suspects)[index].column);
}

KALTA_GPU_FN struct Interval suspect_interval(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                              struct Suspect suspect) {
  const struct Metric metric = launch->metric;
  return interval_of(
      metric, launch->precision, suspect.sum,
      gauge_of(metric, launch->precision, side_at(memory, launch->rows), suspect.row),
      gauge_of(metric, launch->precision, side_at(memory, launch->columns), suspect.column));
}

/// Lowers cutoffs to a suspect's upper bound, which holds only if k is 1. Doubles that are not
/// negative order as integers do, and a negative cutoff is a negative integer.
KALTA_GPU_FN void lower_cutoffs(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                struct Suspect suspect, double high) {
  KALTA_ATOMIC_MIN_SIGNED(KALTA_AT(i64, launch->rows.cutoffs) + suspect.row, as_ulong(high));
  KALTA_ATOMIC_MIN_SIGNED(KALTA_AT(i64, launch->columns.cutoffs) + suspect.column, as_ulong(high));
}

KALTA_GPU_FN void bound_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!has_suspect(memory, launch, index)) return;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  lower_cutoffs(memory, launch, suspect, suspect_interval(memory, launch, suspect).high);
}

/// Each place keeps the lesser rank and passes the greater on, so the list ends up the same however
/// lanes interleave. A rank that meets its equal is in the list already.
KALTA_GPU_FN void offer_rank(KALTA_GLOBAL u64* ranks, i64 k, u64 rank) {
  for (i64 place = 0; place < k; ++place) {
    const u64 held = KALTA_ATOMIC_MIN(ranks + place, rank);
    if (held == rank) return;
    rank = max(held, rank);
  }
}

KALTA_GPU_FN void measure_and_rank(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 i,
                                   i64 j) {
  const u64 key = key_of(launch->metric, measure(launch->metric, side_at(memory, launch->rows), i,
                                                 side_at(memory, launch->columns), j));
  offer_rank(KALTA_AT(u64, launch->rows.ranks) + i * launch->k, launch->k, rank_of(key, j));
  offer_rank(KALTA_AT(u64, launch->columns.ranks) + j * launch->k, launch->k, rank_of(key, i));
  KALTA_ATOMIC_ADD(&KALTA_AT(struct Counters, launch->counters)->measured, 1);
}

/// Whether a place in the list holds a suspect that the cutoffs do not rule out.
KALTA_GPU_FN bool is_in_doubt(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!has_suspect(memory, launch, index)) return false;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  const double cutoff = max(KALTA_AT(double, launch->rows.cutoffs)[suspect.row],
                            KALTA_AT(double, launch->columns.cutoffs)[suspect.column]);
  return suspect_interval(memory, launch, suspect).low <= cutoff;
}

KALTA_GPU_FN void sift_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!is_in_doubt(memory, launch, index)) return;
  const i64 place = KALTA_ATOMIC_ADD(&KALTA_AT(struct Counters, launch->counters)->suspects, 1);
  KALTA_AT(struct Suspect, launch->sifted)
  [place] = KALTA_AT(struct Suspect, launch->suspects)[index];
}

KALTA_GPU_FN void settle_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  index += launch->first_suspect;
  if (!is_in_doubt(memory, launch, index)) return;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  measure_and_rank(memory, launch, suspect.row, suspect.column);
}

KALTA_END
