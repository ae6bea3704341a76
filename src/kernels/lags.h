#pragma once

// Sums of lagged products, directly for a few lags and through Fourier transforms for many.

#include "kernels/fourier.h"
#include "kernels/moments.h"

KALTA_BEGIN

/// The size of the convolution that gives the sums, or 0 where they are faster one by one. The two
/// took about as long at this many lags on an AMD EPYC.
KALTA_FN i64 lag_convolution_size(i64 a_size, i64 b_size, i64 lags) {
  return min(lags, min(a_size, b_size)) > 600 ? power_of_two_above(a_size + b_size) : 0;
}

KALTA_FN i64 lag_work(i64 a_size, i64 b_size, i64 lags) {
  return 8 * lag_convolution_size(a_size, b_size, lags);
}

/// The number of products a[t + lag] b[t], which may come out negative for none.
KALTA_FN i64 lag_terms(i64 a_size, i64 b_size, i64 lag) {
  return min(a_size - lag, b_size) + min(lag, (i64)0);
}

/// Writes the sum of a[t + lag] b[t] for `lags` lags from `first_lag`.
KALTA_FN void team_lagged_sums(Team team, KALTA_GLOBAL const double* a, i64 a_size,
                               KALTA_GLOBAL const double* b, i64 b_size, i64 first_lag, i64 lags,
                               KALTA_GLOBAL double* sums, KALTA_GLOBAL double* work) {
  const i64 padded = lag_convolution_size(a_size, b_size, lags);
  if (padded > 0) {
    KALTA_FOR_LANES(team, i, padded) {
      const i64 reversed = -i & (padded - 1);
      put_complex(work, i, complex_of(i < a_size ? a[i] : 0.0, 0));
      put_complex(work, padded + i, complex_of(reversed < b_size ? b[reversed] : 0.0, 0));
    }
    team_barrier();
    team_convolve(team, work, padded);
    KALTA_FOR_LANES(team, k, lags) sums[k] = work[2 * ((first_lag + k) & (padded - 1))];
  } else {
    for (i64 k = 0; k < lags; ++k) {
      const i64 lag = first_lag + k;
      const i64 terms = lag_terms(a_size, b_size, lag);
      const double sum =
          terms > 0 ? team_dot(team, a + max(lag, (i64)0), b + max(-lag, (i64)0), terms) : 0.0;
      if (team.lane == 0) sums[k] = sum;
    }
  }
  team_barrier();
}

KALTA_END
