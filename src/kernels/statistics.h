#pragma once

// The statistics that are not columns of features/extract.h.

#include "kernels/lags.h"
#include "kernels/sort.h"

KALTA_BEGIN

enum { common_moment_count = 6 };

/// Out: mean, variance, skewness, kurtosis, minimum, maximum.
KALTA_FN void common_moments(Team team, Task task) {
  const Moments moments = team_moments(team, task.values, task.size);
  if (!moments.usable) {
    team_fill(team, task.out, common_moment_count, NAN);
  } else if (team.lane == 0) {
    task.out[0] = mean_of(moments);
    task.out[1] = variance_of(moments);
    task.out[2] = skewness_of(moments);
    task.out[3] = kurtosis_of(moments);
    task.out[4] = moments.low;
    task.out[5] = moments.high;
  }
}

/// Parameter: the number of bins. Out: their edges, then each point's bin. Scratch: n.
KALTA_FN void cut_at_quantiles(Team team, Task task) {
  const i64 bins = (i64)task.parameters[0];
  if (!team_moments(team, task.values, task.size).usable) {
    team_fill(team, task.out, bins + 1 + task.size, NAN);
    return;
  }
  KALTA_GLOBAL double* sorted = task.scratch;
  team_sort(team, task.values, task.size, sorted, 0);
  KALTA_FOR_LANES(team, k, bins + 1) {
    // In integers, so that an edge which falls on a point is that point.
    const i64 position = k * (task.size - 1);
    const i64 below = position / bins;
    task.out[k] = between(sorted[below], sorted[min(below + 1, task.size - 1)],
                          (double)(position % bins) / (double)bins);
  }
  team_barrier();
  KALTA_FOR_LANES(team, i, task.size) {
    task.out[bins + 1 + i] = (double)rank_of(task.out + 1, bins, task.values[i], false);
  }
}

/// Parameters: centred rows as long as the series. Out: the sum of products with each. Scratch: n.
KALTA_FN void covary_with_rows(Team team, Task task) {
  const Moments moments = team_moments(team, task.values, task.size);
  team_centre(team, moments, task.values, task.size, task.scratch);
  for (i64 row = 0; row * task.size < task.parameter_count; ++row) {
    const double sum = team_dot(team, task.scratch, task.parameters + row * task.size, task.size);
    if (team.lane == 0) task.out[row] = moments.usable ? sum * moments.unit : (double)NAN;
  }
}

enum { lag_settings = 5 };

/// Parameters: the first lag, the number of lags, whether to divide by the number of terms, whether
/// to divide by the deviations, whether a second series follows, and that series. Scratch: both
/// lengths and lag_work.
KALTA_FN void covary_at_lags(Team team, Task task) {
  const i64 first_lag = (i64)task.parameters[0];
  const i64 lags = (i64)task.parameters[1];
  const bool crossed = task.parameters[4] != 0;
  const i64 other_size = crossed ? task.parameter_count - lag_settings : task.size;
  KALTA_GLOBAL double* other = crossed ? task.scratch + task.size : task.scratch;

  const Moments own = team_moments(team, task.values, task.size);
  team_centre(team, own, task.values, task.size, task.scratch);
  Moments others = own;
  if (crossed) {
    others = team_moments(team, task.parameters + lag_settings, other_size);
    team_centre(team, others, task.parameters + lag_settings, other_size, other);
  }
  if (!own.usable || !others.usable) {
    team_fill(team, task.out, lags, NAN);
    return;
  }
  team_lagged_sums(team, task.scratch, task.size, other, other_size, first_lag, lags, task.out,
                   other + other_size);
  const double scale =
      task.parameters[3] != 0 ? 1 / sqrt(own.second * others.second) : own.unit * others.unit;
  KALTA_FOR_LANES(team, k, lags) {
    const i64 terms = lag_terms(task.size, other_size, first_lag + k);
    const double divisor = task.parameters[2] != 0 ? (double)terms : sqrt(own.count * others.count);
    const bool is_defined = terms > 0 && (task.parameters[3] == 0 || isfinite(scale));
    task.out[k] = is_defined ? task.out[k] / divisor * scale : (double)NAN;
  }
}

KALTA_END
