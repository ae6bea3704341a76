#pragma once

// A series with the stages that its features share.

#include "kernels/features/plan.h"
#include "kernels/lags.h"
#include "kernels/sort.h"

KALTA_BEGIN

/// An array whose stage the plan did not ask for is null.
typedef struct Series {
  KALTA_GLOBAL const double* values;
  i64 size;
  Moments moments;
  /// These three are in the units of `moments`. The spectrum's first term is not kept.
  KALTA_GLOBAL double* centred;
  KALTA_GLOBAL double* spectrum;
  KALTA_GLOBAL double* lagged_sums;
  KALTA_GLOBAL double* sorted;
  KALTA_GLOBAL double* order;
  /// Each step's own.
  KALTA_GLOBAL double* work;
  /// A step whose time grows with the square of the length does only its part.
  Pass pass;
} Series;

/// Where the arrays of the stages begin in a series' scratch.
typedef struct StageOffsets {
  i64 spectrum;
  i64 lagged_sums;
  i64 sorted;
  i64 order;
  i64 work;
} StageOffsets;

KALTA_FN StageOffsets stage_offsets(i32 stages, i64 size) {
  StageOffsets at;
  at.spectrum = stages & stage_centred ? size : 0;
  at.lagged_sums = at.spectrum + (stages & stage_spectrum ? size + 2 : 0);
  at.sorted = at.lagged_sums + (stages & stage_lags ? size : 0);
  at.order = at.sorted + (stages & stage_sorted ? size : 0);
  at.work = at.order + (stages & stage_order ? size : 0);
  return at;
}

KALTA_FN Series prepare_series(Team team, Task task, i32 plan_stages, i64 highest_lag) {
  Series s;
  s.values = task.values;
  s.size = task.size;
  s.moments = team_moments(team, s.values, s.size);
  const i32 stages = s.moments.usable ? plan_stages : 0;
  const StageOffsets at = stage_offsets(stages, s.size);
  s.centred = stages & stage_centred ? task.scratch : 0;
  s.spectrum = stages & stage_spectrum ? task.scratch + at.spectrum : 0;
  s.lagged_sums = stages & stage_lags ? task.scratch + at.lagged_sums : 0;
  s.sorted = stages & stage_sorted ? task.scratch + at.sorted : 0;
  s.order = stages & stage_order ? task.scratch + at.order : 0;
  s.work = task.scratch + at.work;
  s.pass = task.pass;
  if (task.pass.number > 0) return s;

  if (stages & stage_centred) team_centre(team, s.moments, s.values, s.size, s.centred);
  if (stages & stage_spectrum) team_spectrum(team, s.centred, s.size, s.spectrum, s.work);
  if (stages & stage_lags) {
    team_lagged_sums(team, s.centred, s.size, s.centred, s.size, 0, min(highest_lag + 1, s.size),
                     s.lagged_sums, s.work);
  }
  if (stages & stage_sorted) team_sort(team, s.values, s.size, s.sorted, s.order);
  return s;
}

/// Whether this pass takes item `i` of `count`.
KALTA_FN bool is_in_part(Pass pass, i64 i, i64 count) {
  return pass.parts == 1 || i * pass.parts / count == pass.part;
}

/// One lane's work. The median reorders `spare`, a copy of the values, which may be themselves.
KALTA_FN double aggregate_of(i32 kind, KALTA_GLOBAL const double* values, i64 size,
                             KALTA_GLOBAL double* spare) {
  double result = values[0];
  if (kind == aggregate_median) {
    for (i64 i = 0; i < size; ++i) spare[i] = values[i];
    return median_in_place(spare, size);
  }
  if (kind == aggregate_minimum || kind == aggregate_maximum) {
    const double side = kind == aggregate_maximum ? 1 : -1;
    result *= side;
    for (i64 i = 1; i < size; ++i) result = max(result, side * values[i]);
    return side * result;
  }
  double sum = 0;
  for (i64 i = 1; i < size; ++i) sum += values[i] - result;
  result += sum / (double)size;
  if (kind == aggregate_mean) return result;
  double squares = 0;
  for (i64 i = 0; i < size; ++i) squares += (values[i] - result) * (values[i] - result);
  return kind == aggregate_variance ? squares / (double)size : sqrt(squares / (double)size);
}

KALTA_END
