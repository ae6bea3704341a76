#pragma once

// The GPU kernels that lower ranks: from a sweep's suspects, or by walking. `index` numbers the
// lanes of a launch.

#include "kernels/profile/gpu.h"
#include "kernels/profile/walk.h"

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

/// Lowers ceilings to a suspect's upper bound, which holds only if k is 1. Doubles that are not
/// negative order as integers do, and a negative ceiling is a negative integer.
KALTA_GPU_FN void lower_ceilings(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                 struct Suspect suspect, double high) {
  KALTA_ATOMIC_MIN_SIGNED(KALTA_AT(i64, launch->rows.ceilings) + suspect.row, as_ulong(high));
  KALTA_ATOMIC_MIN_SIGNED(KALTA_AT(i64, launch->columns.ceilings) + suspect.column, as_ulong(high));
}

KALTA_GPU_FN void bound_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!has_suspect(memory, launch, index)) return;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  lower_ceilings(memory, launch, suspect, suspect_interval(memory, launch, suspect).high);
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

/// Whether a place in the list holds a suspect that the ceilings do not rule out.
KALTA_GPU_FN bool is_in_doubt(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!has_suspect(memory, launch, index)) return false;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  const double ceiling = max(KALTA_AT(double, launch->rows.ceilings)[suspect.row],
                             KALTA_AT(double, launch->columns.ceilings)[suspect.column]);
  return suspect_interval(memory, launch, suspect).low <= ceiling;
}

KALTA_GPU_FN void sift_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!is_in_doubt(memory, launch, index)) return;
  const i64 place = KALTA_ATOMIC_ADD(&KALTA_AT(struct Counters, launch->counters)->suspects, 1);
  KALTA_AT(struct Suspect, launch->sifted)
  [place] = KALTA_AT(struct Suspect, launch->suspects)[index];
}

KALTA_GPU_FN void settle_suspect(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  if (!is_in_doubt(memory, launch, index)) return;
  const struct Suspect suspect = KALTA_AT(struct Suspect, launch->suspects)[index];
  measure_and_rank(memory, launch, suspect.row, suspect.column);
}

/// Copies the ranks, so that a walk can read them without an atomic operation on every pair.
KALTA_GPU_FN void freeze_ranks(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 index) {
  const bool is_row = index < launch->rows.size;
  const struct SideOffsets side = is_row ? launch->rows : launch->columns;
  const i64 i = is_row ? index : index - launch->rows.size;
  if (i >= side.size || (!is_row && launch->rows.ranks == launch->columns.ranks)) return;
  KALTA_AT(u64, side.ceilings)[i] = *rank_to_beat(memory, launch, side, i);
}

KALTA_GPU_FN bool may_displace_now(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                   struct SideOffsets side, struct Walk walk, i64 i, i64 position) {
  return may_displace(walk, launch->metric, KALTA_AT(u64, side.ceilings)[i], position) &&
         may_displace(walk, launch->metric,
                      KALTA_ATOMIC_ADD(rank_to_beat(memory, launch, side, i), 0), position);
}

/// A lane walks one diagonal of a block of one strip.
KALTA_GPU_FN void walk_block(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 group,
                             i32 lane) {
  KALTA_GLOBAL const i32* strip;
  const struct Block block = item_block(memory, launch, launch->first_item + group, 1, &strip);
  if (is_excluded(launch->layout, *strip, block.first_column + lane)) return;
  const struct Side a = side_at(memory, launch->rows);
  const struct Side b = side_at(memory, launch->columns);
  struct Walk walk = broken_walk();
  for (i32 step = block.first_step; step < block.end_step; ++step) {
    const i64 i = *strip + step;
    const i64 j = block.first_column + lane + step;
    if (!is_selected(a, launch->row_selection, i) || !is_selected(b, launch->column_selection, j)) {
      walk = broken_walk();
      continue;
    }
    walk = walk_to(walk, launch->metric, a, i, b, j);
    if (may_displace_now(memory, launch, launch->rows, walk, i, j) ||
        may_displace_now(memory, launch, launch->columns, walk, j, i)) {
      measure_and_rank(memory, launch, i, j);
    }
  }
}

KALTA_END
