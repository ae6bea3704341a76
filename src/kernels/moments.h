#pragma once

// Kernels built on a series' mean and population standard deviation. Every result is NaN for a
// series that is empty or holds NaN or infinity.

#include "kernels/team.h"

KALTA_BEGIN

/// The mean is origin + offset. Kept apart, they centre a small signal on a large level exactly.
typedef struct Moments {
  double origin;
  double offset;
  double deviation;
} Moments;

KALTA_FN double centred(Moments moments, double value) {
  return (value - moments.origin) - moments.offset;
}

KALTA_FN Moments team_moments(Team team, Task task) {
  Moments moments = {task.size > 0 ? task.values[0] : (double)NAN, 0, 0};
  double sum = 0;
  double low = 0;
  double high = 0;
  KALTA_FOR_LANES(team, i, task.size) {
    const double difference = task.values[i] - moments.origin;
    sum += difference;
    low = min(low, difference);
    high = max(high, difference);
  }
  sum = team_sum(team, sum);
  moments.offset = isfinite(sum) ? sum / (double)task.size : (double)NAN;

  // In units of the range, squares neither overflow nor vanish.
  const double range = team_max(team, high) - team_min(team, low);
  const double unit = range > 0 ? range : 1.0;
  double squares = 0;
  KALTA_FOR_LANES(team, i, task.size) {
    const double scaled = centred(moments, task.values[i]) / unit;
    squares += scaled * scaled;
  }
  moments.deviation = unit * sqrt(team_sum(team, squares) / (double)task.size);
  return moments;
}

KALTA_FN void mean_and_deviation(Team team, Task task) {
  const Moments moments = team_moments(team, task);
  if (team.lane == 0) {
    task.out[0] = moments.origin + moments.offset;
    task.out[1] = moments.deviation;
  }
}

/// (x - mean) / deviation, and zeros for a constant series.
KALTA_FN void z_normalize(Team team, Task task) {
  const Moments moments = team_moments(team, task);
  KALTA_FOR_LANES(team, i, task.size) {
    task.out[i] =
        moments.deviation == 0 ? 0.0 : centred(moments, task.values[i]) / moments.deviation;
  }
}

/// For each parameter, a lag, the mean of z[i] z[i + lag] over the z-normalised series. It is NaN
/// for a constant series, and for a lag that is negative or leaves no pair.
KALTA_FN void autocorrelation(Team team, Task task) {
  const Moments moments = team_moments(team, task);
  KALTA_FOR_LANES(team, i, task.size) {
    task.scratch[i] = centred(moments, task.values[i]) / moments.deviation;
  }
  team_barrier();
  for (i64 k = 0; k < task.parameter_count; ++k) {
    const double wanted = task.parameters[k];
    const i64 lag = wanted >= 0 && wanted < (double)task.size ? (i64)wanted : task.size;
    double sum = 0;
    KALTA_FOR_LANES(team, i, task.size - lag) sum += task.scratch[i] * task.scratch[i + lag];
    sum = team_sum(team, sum);
    if (team.lane == 0) task.out[k] = sum / (double)(task.size - lag);
  }
}

KALTA_END
