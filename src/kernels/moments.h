#pragma once

// A series' mean, range and central moments, on which most kernels build.

#include "kernels/team.h"

KALTA_BEGIN

typedef struct Moments {
  /// False for a series that is empty or holds NaN or infinity. The rest then means nothing.
  bool usable;
  double count;
  double sum;
  double energy;
  double low;
  double high;
  /// A power of two near the range. In such units, powers neither overflow nor vanish.
  double unit;
  double per_unit;
  /// In units, the mean is origin + offset. Kept apart, they centre a small signal on a large level
  /// exactly.
  double origin;
  double offset;
  /// The means of the powers of the centred values.
  double second;
  double third;
  double fourth;
} Moments;

/// In units.
KALTA_FN double centred(Moments moments, double value) {
  return (value * moments.per_unit - moments.origin) - moments.offset;
}

KALTA_FN double power_of_two_below(double value) {
  return as_double(as_ulong(fmin(fmax(value, 0x1p-1022), 0x1p1022)) & 0x7FF0000000000000UL);
}

KALTA_FN Moments team_moments(Team team, KALTA_GLOBAL const double* values, i64 size) {
  double sum = 0;
  double energy = 0;
  double low = INFINITY;
  double high = -INFINITY;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : sum, energy) reduction(min : low) reduction(max : high)) {
    const double value = values[i];
    sum += value;
    energy += value * value;
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  Moments moments;
  moments.count = (double)size;
  moments.sum = team_sum(team, sum);
  moments.energy = team_sum(team, energy);
  moments.low = team_min(team, low);
  moments.high = team_max(team, high);
  moments.usable = size > 0 && isfinite(moments.sum);

  const bool varies = moments.low < moments.high;
  moments.unit = varies ? power_of_two_below(moments.high - moments.low) : 1.0;
  const double per_unit = 1 / moments.unit;
  const double origin = varies ? moments.sum * per_unit / moments.count : moments.low;
  double first = 0;
  double second = 0;
  double third = 0;
  double fourth = 0;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : first, second, third, fourth)) {
    const double difference = values[i] * per_unit - origin;
    const double square = difference * difference;
    first += difference;
    second += square;
    third += square * difference;
    fourth += square * square;
  }
  const double offset = team_sum(team, first) / moments.count;
  second = team_sum(team, second) / moments.count;
  third = team_sum(team, third) / moments.count;
  fourth = team_sum(team, fourth) / moments.count;
  const double square = offset * offset;
  moments.per_unit = per_unit;
  moments.origin = origin;
  moments.offset = offset;
  moments.second = fmax(second - square, 0.0);
  moments.third = third - offset * (3 * second - 2 * square);
  moments.fourth = fourth - offset * (4 * third - offset * (6 * second - 3 * square));
  return moments;
}

KALTA_FN double mean_of(Moments moments) {
  // An offset that is lost in the rounding of the differences would only blur an exact mean.
  const bool counts = fabs(moments.offset) > 0x1p-50;
  return (counts ? moments.origin + moments.offset : moments.origin) * moments.unit;
}

KALTA_FN double variance_of(Moments moments) {
  return moments.second * moments.unit * moments.unit;
}

KALTA_FN double deviation_of(Moments moments) { return sqrt(moments.second) * moments.unit; }

KALTA_FN double skewness_of(Moments moments) {
  const double n = moments.count;
  if (n < 3) return NAN;
  if (moments.second == 0) return 0;
  return sqrt(n * (n - 1)) / (n - 2) * moments.third / (moments.second * sqrt(moments.second));
}

KALTA_FN double kurtosis_of(Moments moments) {
  const double n = moments.count;
  if (n < 4) return NAN;
  if (moments.second == 0) return 0;
  const double ratio = moments.fourth / (moments.second * moments.second);
  return (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * ratio - 3 * (n - 1));
}

/// Writes the centred values, in units.
KALTA_FN void team_centre(Team team, Moments moments, KALTA_GLOBAL const double* values, i64 size,
                          KALTA_GLOBAL double* out) {
  KALTA_FOR_LANES(team, i, size) out[i] = centred(moments, values[i]);
  team_barrier();
}

KALTA_FN double team_dot(Team team, KALTA_GLOBAL const double* a, KALTA_GLOBAL const double* b,
                         i64 size) {
  double sum = 0;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : sum)) sum += a[i] * b[i];
  return team_sum(team, sum);
}

KALTA_FN void team_fill(Team team, KALTA_GLOBAL double* out, i64 size, double value) {
  KALTA_FOR_LANES(team, i, size) out[i] = value;
}

KALTA_END
