#pragma once

// Least-squares lines through a series and through the aggregates of its chunks.

#include "kernels/features/series.h"

KALTA_BEGIN

/// Gamma(a + 1/2) / Gamma(a), by its asymptotic series at a larger argument.
KALTA_FN double gamma_half_ratio(double a) {
  double factor = 1;
  for (; a < 30; a += 1) factor *= a / (a + 0.5);
  const double z = 1 / (a * a);
  return factor * sqrt(a) *
         exp((-1.0 / 8 + z * (1.0 / 192 + z * (-1.0 / 640 + z * 17 / 14336))) / a);
}

/// The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method.
KALTA_FN double beta_fraction(double a, double b, double x) {
  double c = 1;
  double d = 0;
  double fraction = 1;
  for (i32 k = 1; k < 10000; ++k) {
    const double m = (double)(k >> 1);
    const double above = k % 2 == 1 ? -(a + m) * (a + b + m) : m * (b - m);
    const double term = above * x / ((a + k - 1) * (a + k));
    d = 1 / (1 + term * d);
    c = 1 + term / c;
    fraction *= c * d;
    if (k % 2 == 1 && !(fabs(c * d - 1) > 1e-15)) break;
  }
  return 1 / fraction;
}

/// The two-sided p-value of a correlation, from r^2 and from 1 - r^2 found without cancellation.
KALTA_FN double correlation_p_value(double explained, double unexplained, double freedom) {
  const double a = freedom / 2;
  const double logarithm = explained < 0.5 ? log1p(-explained) : log(unexplained);
  const double front = exp(a * logarithm) * sqrt(explained / KALTA_PI) * gamma_half_ratio(a);
  const bool direct = unexplained < (a + 1) / (a + 2.5);
  const double fraction =
      beta_fraction(direct ? a : 0.5, direct ? 0.5 : a, direct ? unexplained : explained);
  return direct ? front * fraction / a : 1 - 2 * front * fraction;
}

/// Fits level + unit * y. In place of the p-value, which few want, it leaves 1 - r^2.
KALTA_FN void fit_line(Team team, KALTA_GLOBAL const double* y, i64 size, double level, double unit,
                       double* results) {
  const double n = (double)size;
  const double middle = (n - 1) / 2;
  const double origin = y[0];
  double sum = 0;
  double products = 0;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : sum, products)) {
    sum += y[i] - origin;
    products += (y[i] - origin) * ((double)(i32)i - middle);
  }
  const double spread = n * (n * n - 1) / 12;
  const double offset = team_sum(team, sum) / n;
  const double slope = team_sum(team, products) / spread;
  double squares = 0;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : squares)) {
    const double residual = (y[i] - origin) - offset - slope * ((double)(i32)i - middle);
    squares += residual * residual;
  }
  squares = team_sum(team, squares);
  const double total = squares + slope * slope * spread;
  const double error = total == 0 ? (double)NAN : sqrt(squares / ((n - 2) * spread));
  results[trend_slope] = slope * unit;
  results[trend_intercept] = level + (origin + offset - slope * middle) * unit;
  results[trend_rvalue] = copysign(sqrt(slope * slope * spread / total), slope);
  results[trend_pvalue] = squares / total;
  results[trend_stderr] = size == 2 ? 0.0 : error * unit;
}

/// The trend of the aggregates of chunks; with chunks of 0, of the series itself. Work: 2n.
KALTA_FN void fit_trend(Team team, Series s, i64 chunk, i32 kind, double* results) {
  const i64 size = chunk == 0 ? s.size : (s.size + chunk - 1) / chunk;
  KALTA_FOR_LANES(team, k, chunk == 0 ? 0 : size) {
    s.work[k] = aggregate_of(kind, s.centred + k * chunk, min(chunk, s.size - k * chunk),
                             s.work + s.size + k * chunk);
  }
  team_barrier();
  const bool is_spread = kind == aggregate_deviation || kind == aggregate_variance;
  fit_line(team, chunk == 0 ? s.centred : s.work, size, is_spread ? 0.0 : mean_of(s.moments),
           s.moments.unit * (kind == aggregate_variance ? s.moments.unit : 1.0), results);
  results[trend_stderr + 1] = (double)size;
}

KALTA_FN double trend_p_value(const double* results) {
  const double size = results[trend_stderr + 1];
  if (size == 2) return results[trend_slope] == 0;
  const double r = results[trend_rvalue];
  return correlation_p_value(r * r, results[trend_pvalue], size - 2);
}

KALTA_END
