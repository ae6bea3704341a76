#pragma once

#include "kernels/moments.h"

KALTA_BEGIN

enum Normalization { by_deviation, by_min_max, by_range, by_decimal, by_decimal_inclusive };

/// The smallest power of ten above `largest`, or not below it if `inclusive`, as a quotient. Whole
/// powers are exact up to 10^22, which pow does not promise.
typedef struct Decade {
  double numerator;
  double denominator;
} Decade;

KALTA_FN Decade decade_above(double largest, bool inclusive) {
  Decade decade = {1, 1};
  while (decade.numerator < 1e308 / 2 &&
         (inclusive ? decade.numerator < largest : decade.numerator <= largest)) {
    decade.numerator *= 10;
  }
  while (largest > 0 && decade.denominator < 1e308 / 2) {
    const double next = 1 / (10 * decade.denominator);
    if (inclusive ? next < largest : next <= largest) break;
    decade.denominator *= 10;
  }
  return decade;
}

/// Parameters: the Normalization, the spread that counts as none, and the new minimum and maximum.
KALTA_FN void normalize_series(Team team, Task task) {
  const Moments moments = team_moments(team, task.values, task.size);
  const i32 kind = (i32)task.parameters[0];
  const double range = moments.high - moments.low;
  const double epsilon = task.parameters[1];
  if (!moments.usable) {
    team_fill(team, task.out, task.size, NAN);
  } else if (kind == by_deviation || kind == by_range) {
    const double spread = kind == by_deviation ? deviation_of(moments) : range;
    const double divisor = (spread > epsilon ? spread : 1.0) * moments.per_unit;
    KALTA_FOR_LANES(team, i, task.size) task.out[i] = centred(moments, task.values[i]) / divisor;
  } else if (kind == by_min_max) {
    const double low = task.parameters[2];
    const double high = task.parameters[3];
    const double divisor = range > epsilon ? range : 1.0;
    KALTA_FOR_LANES(team, i, task.size) {
      const double share = (task.values[i] - moments.low) / divisor;
      task.out[i] = share == 1 ? high : low + share * (high - low);
    }
  } else {
    const Decade decade =
        decade_above(fmax(moments.high, -moments.low), kind == by_decimal_inclusive);
    KALTA_FOR_LANES(team, i, task.size) {
      task.out[i] = task.values[i] * decade.denominator / decade.numerator;
    }
  }
}

KALTA_END
