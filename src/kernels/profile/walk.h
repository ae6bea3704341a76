#pragma once

// One diagonal at a time, for the pairs that a sweep cannot be trusted with. A walk carries a bound
// on its own error and measures afresh whenever that has grown, so it holds at any scale.

#include "kernels/profile/filter.h"
#include "kernels/profile/measure.h"

KALTA_BEGIN

struct Walk {
  /// Of the distance times `scale`.
  double square;
  double error;
  /// A power of two that keeps a plain square in range.
  double scale;
};

/// A walk whose next step measures.
KALTA_FN struct Walk broken_walk() {
  const struct Walk walk = {0, (double)INFINITY, 1};
  return walk;
}

/// What one window brings to the step that reaches it.
struct Pace {
  /// Normalised: the operands of filter.h over the norm. Plain: the values that enter and leave.
  double p;
  double q;
  /// Normalised: the norm of the window before, over this one's.
  double fall;
};

KALTA_FN struct Pace pace_into(struct Metric metric, struct Side side, i64 i) {
  struct Pace pace = {side.value[i + metric.window - 1], side.value[i - 1], 1};
  if (metric.normalize) {
    const struct Operand step = step_into(metric, side, i);
    const double scale = 1 / side.norm[i];
    pace.p = step.p * scale;
    pace.q = step.q * scale;
    pace.fall = side.norm[i - 1] * scale;
  }
  return pace;
}

/// Moves on to the next pair of the diagonal. The result holds only if `is_sound`.
KALTA_FN struct Walk step_walk(struct Walk walk, struct Metric metric, struct Pace row,
                               struct Pace column) {
  if (metric.normalize) {
    const double fall = row.fall * column.fall;
    walk.square = 2 - ((2 - walk.square) * fall + 2 * (row.p * column.q + row.q * column.p));
    walk.error = walk.error * fall + 0x1p-48 * (1 + row.fall) * (1 + column.fall);
    return walk;
  }
  const double entering = (row.p - column.p) * walk.scale;
  const double leaving = (row.q - column.q) * walk.scale;
  const double grown = walk.square + entering * entering;
  // A square of 0 has no scale, so what enters might underflow.
  walk.error += ((walk.square == 0) & (row.p != column.p)) ? (double)INFINITY : 0x1p-50 * grown;
  walk.square = grown - leaving * leaving;
  return walk;
}

KALTA_FN double fresh_error(struct Metric metric) { return 0x1p-51 * (metric.window + 16); }

/// Written so that NaN fails it.
KALTA_FN bool is_sound(struct Walk walk, struct Metric metric) {
  const double size = metric.normalize ? 1 : walk.square;
  return (walk.error <= (0x1p-33 + 4 * fresh_error(metric)) * size) & (size < 0x1p500);
}

/// A walk that starts from a measured distance.
KALTA_FN struct Walk fresh_walk(struct Metric metric, double distance) {
  const u64 exponent = as_ulong(distance) >> 52;
  struct Walk walk;
  walk.scale = metric.normalize || distance == 0 ? 1 : as_double((2046 - exponent) << 52);
  walk.square = (distance * walk.scale) * (distance * walk.scale);
  walk.error = fresh_error(metric) * (metric.normalize ? 1 : walk.square);
  return walk;
}

/// Moves on from pair (i - 1, j - 1) to pair (i, j).
KALTA_FN struct Walk walk_to(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                             struct Side b, i64 j) {
  walk = step_walk(walk, metric, pace_into(metric, a, i), pace_into(metric, b, j));
  return is_sound(walk, metric) ? walk : fresh_walk(metric, measure(metric, a, i, b, j));
}

/// Whether the pair that a walk has reached could displace the rank of one of its windows.
KALTA_FN bool may_displace(struct Walk walk, struct Metric metric, u64 rank, i64 position) {
  const double limit = distance_of(metric, rank >> POSITION_BITS) * walk.scale;
  return rank_of(0, position) < rank && walk.square - walk.error <= limit * limit;
}

KALTA_END
