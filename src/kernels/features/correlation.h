#pragma once

// Features of a series' autocorrelations.

#include "kernels/features/series.h"
#include "kernels/poll.h"

KALTA_BEGIN

KALTA_FN double autocorrelation_at(Series s, i64 lag) {
  if (lag >= s.size || s.moments.second == 0) return NAN;
  return s.lagged_sums[lag] / s.lagged_sums[0] * (s.moments.count / (double)(s.size - lag));
}

/// Work: n.
KALTA_FN double aggregate_autocorrelation_of(Team team, Series s, i64 highest_lag, i32 kind) {
  if (s.moments.second == 0) return 0;
  const i64 lags = min(highest_lag, s.size - 1);
  KALTA_FOR_LANES(team, k, lags) s.work[k] = autocorrelation_at(s, k + 1);
  team_barrier();
  return team_sum(team, team.lane == 0 ? aggregate_of(kind, s.work, lags, s.work) : 0.0);
}

/// Levinson-Durbin recursion, which leaves the value for each lag in the work. Work: 4n.
KALTA_FN void find_partial_autocorrelations(Team team, Series s, i64 highest_lag) {
  const i64 lags = min(highest_lag, s.size - 1);
  KALTA_GLOBAL double* reversed = s.work + s.size;
  KALTA_FOR_LANES(team, k, lags + 1) reversed[lags - k] = autocorrelation_at(s, k);
  if (team.lane == 0) s.work[0] = 1;
  team_barrier();
  double error = 1;
  for (i64 lag = 1; lag <= lags; ++lag) {
    // The weights of the best prediction from the lag - 1 points before.
    KALTA_GLOBAL const double* weights = s.work + (2 + lag % 2) * s.size;
    KALTA_GLOBAL double* next = s.work + (3 - lag % 2) * s.size;
    KALTA_GLOBAL const double* correlations = reversed + lags - lag;
    const double partial =
        (correlations[0] - team_dot(team, weights, correlations + 1, lag - 1)) / error;
    KALTA_FOR_LANES(team, j, lag - 1) next[j] = weights[j] - partial * weights[lag - 2 - j];
    if (team.lane == 0) s.work[lag] = next[lag - 1] = partial;
    team_barrier();
    error *= 1 - partial * partial;
    if (lag % 256 == 0) poll_job();
  }
}

KALTA_FN double ljung_box_of(Team team, Series s, i64 lags) {
  if (lags >= s.size || s.moments.second == 0) return NAN;
  double sum = 0;
  KALTA_FOR_LANES(team, k, lags) {
    const double correlation = s.lagged_sums[k + 1] / s.lagged_sums[0];
    sum += correlation * correlation / (double)(s.size - k - 1);
  }
  return s.moments.count * (s.moments.count + 2) * team_sum(team, sum);
}

KALTA_END
