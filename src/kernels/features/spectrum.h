#pragma once

// Features of a series' Fourier transform.

#include "kernels/features/series.h"

KALTA_BEGIN

/// In units. The two terms that are real get no rounding noise and no -0 to turn their angle.
KALTA_FN Complex spectrum_at(Series s, i64 k) {
  if (k == 0) return complex_of(s.moments.sum * s.moments.per_unit, 0);
  const Complex z = complex_at(s.spectrum, k);
  return complex_of(z.re + 0.0, 2 * k == s.size ? 0.0 : z.im + 0.0);
}

KALTA_FN double fourier_term_of(Series s, i32 which, i64 k) {
  if (k > s.size / 2) return NAN;
  const Complex z = spectrum_at(s, k);
  if (which == term_angle) return atan2(z.im, z.re) * (180 / KALTA_PI);
  if (which == term_magnitude)
    return (k == 0 ? fabs(z.re) : sqrt(squared_norm(z))) * s.moments.unit;
  return (which == term_real ? z.re : z.im) * s.moments.unit;
}

/// Work: n.
KALTA_FN void measure_spectrum(Team team, Series s, double* results) {
  const i64 terms = s.size / 2 + 1;
  double total = 0;
  double first = 0;
  KALTA_FOR_LANES(team, k, terms) {
    const Complex z = spectrum_at(s, k);
    s.work[k] = k == 0 ? fabs(z.re) : sqrt(squared_norm(z));
    total += s.work[k];
    first += s.work[k] * (double)k;
  }
  total = team_sum(team, total);
  const double centroid = team_sum(team, first) / total;
  double second = 0;
  double third = 0;
  double fourth = 0;
  KALTA_FOR_VECTOR(team, k, terms, reduction(+ : second, third, fourth)) {
    const double away = (double)(i32)k - centroid;
    const double weighted = s.work[k] * away * away;
    second += weighted;
    third += weighted * away;
    fourth += weighted * away * away;
  }
  const double variance = team_sum(team, second) / total;
  const double divisor = variance < 0.5 ? (double)NAN : variance;
  // tsfresh takes 3 centroid from the raw moments where the central one takes 3 centroid^4.
  const double departure = 3 * centroid * (centroid * centroid * centroid - 1);
  results[shape_centroid] = centroid;
  results[shape_variance] = variance;
  results[shape_skew] = team_sum(team, third) / total / (divisor * sqrt(divisor));
  results[shape_kurtosis] = (team_sum(team, fourth) / total + departure) / (divisor * divisor);
}

/// Few bins are wanted as a rule, so each is summed directly. Work: 4n.
KALTA_FN double welch_density_of(Team team, Series s, i64 bin, i64 longest_segment) {
  const i64 size = min(longest_segment, s.size);
  if (bin > size / 2) return NAN;
  if (size == 1) return 0;
  KALTA_GLOBAL double* roots = s.work + 2 * size;
  KALTA_GLOBAL double* cosines = s.work;
  KALTA_GLOBAL double* sines = s.work + size;
  team_unit_roots(team, roots, size);
  double window_energy = 0;
  KALTA_FOR_LANES(team, t, size) {
    const double hann = 0.5 - 0.5 * complex_at(roots, t).re;
    const Complex root = complex_at(roots, t * bin % size);
    cosines[t] = hann * root.re;
    sines[t] = hann * root.im;
    window_energy += hann * hann;
  }
  window_energy = team_sum(team, window_energy);
  team_barrier();

  const i64 hop = size - size / 2;
  const i64 segments = (s.size - size) / hop + 1;
  double power = 0;
  for (i64 k = 0; k < segments; ++k) {
    KALTA_GLOBAL const double* segment = s.centred + k * hop;
    double sum = 0;
    KALTA_FOR_VECTOR(team, t, size, reduction(+ : sum)) sum += segment[t];
    const double mean = team_sum(team, sum) / (double)size;
    double re = 0;
    double im = 0;
    KALTA_FOR_VECTOR(team, t, size, reduction(+ : re, im)) {
      re += (segment[t] - mean) * cosines[t];
      im += (segment[t] - mean) * sines[t];
    }
    re = team_sum(team, re);
    power += squared_norm(complex_of(re, team_sum(team, im)));
  }
  const double sides = bin == 0 || 2 * bin == size ? 1 : 2;
  return sides * power / ((double)segments * window_energy) * s.moments.unit * s.moments.unit;
}

KALTA_END
