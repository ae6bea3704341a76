#pragma once

// One diagonal at a time, for the pairs that a sweep cannot be trusted with, and for streams and
// channels. A walk carries a bound on its own error, so it holds at any scale and needs no
// knowledge of what is to come. It works on differences, so near pairs keep their digits.

#include "kernels/join/filter.h"
#include "kernels/join/measure.h"

KALTA_BEGIN

struct Walk {
  /// Of the distance times `scale`.
  double square;
  double error;
  /// A power of two that keeps a plain square in range. It is 1 unless the distance is extreme.
  double scale;
};

/// A walk that rules nothing out, until it is started afresh.
KALTA_FN struct Walk broken_walk() {
  const struct Walk walk = {0, (double)INFINITY, 1};
  return walk;
}

/// What one window brings to the step that reaches it.
struct WalkStep {
  /// Normalised: twice df, and dg, over the norm. Plain: the values that enter and leave.
  double p;
  double q;
  /// Normalised: the norm of the window before, over this one's.
  double fall;
};

KALTA_FN struct WalkStep walk_step_into(struct Metric metric, struct Side side, i64 i) {
  struct WalkStep step = {side.value[i + metric.window - 1], side.value[i - 1], 1};
  if (metric.normalize) {
    const struct Operand operand = step_into(metric, side, i);
    const double scale = 1 / side.norm[i];
    step.p = 2 * operand.p * scale;
    step.q = operand.q * scale;
    step.fall = side.norm[i - 1] * scale;
  }
  return step;
}

/// It breaks every walk that takes it, as one through a gap or a constant window must be.
KALTA_FN struct WalkStep breaking_step() {
  const struct WalkStep step = {(double)NAN, (double)NAN, (double)NAN};
  return step;
}

KALTA_FN double multiply_add(bool is_fused, double a, double b, double c) {
  return is_fused ? fma(a, b, c) : a * b + c;
}

/// Moves on to the next pair of the diagonal; docs/engine.md derives it. The bound holds whether or
/// not `is_fused`.
KALTA_FN struct Walk step_walk(struct Walk walk, struct Metric metric, struct WalkStep row,
                               struct WalkStep column, bool is_fused) {
  if (metric.normalize) {
    const double fall = row.fall * column.fall;
    const double f = row.fall - column.fall;
    const double p = row.p - column.p;
    const double q = row.q - column.q;
    const double rounding = multiply_add(is_fused, column.fall, 0x1p-49, 0x1p-49 * (1 + row.fall));
    walk.error = multiply_add(is_fused, multiply_add(is_fused, walk.square, 0x1p-50, walk.error),
                              fall, rounding * (fabs(f) + fabs(p) + fabs(q)));
    walk.square = multiply_add(is_fused, walk.square, fall, multiply_add(is_fused, f, f, p * q));
    return walk;
  }
  const double entering = (row.p - column.p) * walk.scale;
  const double leaving = (row.q - column.q) * walk.scale;
  const double grown = multiply_add(is_fused, entering, entering, walk.square);
  // A square of 0 has no scale, so what enters might underflow.
  walk.error +=
      ((walk.square == 0) & (row.p != column.p)) ? (double)INFINITY : 0x1p-50 * fabs(grown);
  walk.square = multiply_add(is_fused, -leaving, leaving, grown);
  return walk;
}

/// The error of a measured distance: absolute if normalised, and else relative.
KALTA_FN double measuring_error(struct Metric metric) { return 0x1p-51 * (metric.window + 16); }

/// Whether a walk knows its distance to within `accuracy`, in the same sense. NaN fails it.
KALTA_FN bool is_within(struct Walk walk, struct Metric metric, double accuracy) {
  const double allowed = accuracy * accuracy;
  if (metric.normalize) return walk.error * walk.error <= allowed * (walk.square + allowed);
  return (walk.error <= accuracy * walk.square) & (walk.square < 0x1p500);
}

KALTA_FN double sound_accuracy(struct Metric metric) {
  return 0x1p-34 + 8 * measuring_error(metric);
}

KALTA_FN bool is_sound(struct Walk walk, struct Metric metric) {
  return is_within(walk, metric, sound_accuracy(metric));
}

KALTA_FN double walked_distance(struct Walk walk) {
  return walk.square > 0 ? sqrt(walk.square) / walk.scale : 0;
}

/// A walk that starts from a measured distance.
KALTA_FN struct Walk fresh_walk(struct Metric metric, double distance) {
  const u64 exponent = as_ulong(distance) >> 52;
  const bool is_moderate = distance == 0 || (distance > 0x1p-200 && distance < 0x1p200);
  struct Walk walk;
  walk.scale = metric.normalize || is_moderate ? 1 : as_double((2046 - exponent) << 52);
  walk.square = (distance * walk.scale) * (distance * walk.scale);
  walk.error = metric.normalize ? measuring_error(metric) * distance + 0x1p-80
                                : measuring_error(metric) * walk.square;
  return walk;
}

/// The same walk at pair (i, j) if it is sound, and else a fresh one.
KALTA_FN struct Walk sound_walk(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                                struct Side b, i64 j) {
  return is_sound(walk, metric) ? walk : fresh_walk(metric, measure(metric, a, i, b, j));
}

/// Moves on from pair (i - 1, j - 1) to pair (i, j), with the same bits on every processor.
KALTA_FN struct Walk walk_to(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                             struct Side b, i64 j) {
  walk = step_walk(walk, metric, walk_step_into(metric, a, i), walk_step_into(metric, b, j), false);
  return sound_walk(walk, metric, a, i, b, j);
}

/// Holds the square that measuring would give, times the scale's.
KALTA_FN struct Interval walk_interval(struct Walk walk, struct Metric metric) {
  const double error = walk.error + measuring_error(metric) *
                                        (metric.normalize ? walked_distance(walk) : walk.square);
  const struct Interval interval = {walk.square - error, walk.square + error};
  return interval;
}

/// Whether the pair that a walk has reached could displace the rank of one of its windows.
KALTA_FN bool may_displace(struct Walk walk, struct Metric metric, u64 rank, i64 position) {
  const double limit = distance_of(metric, rank >> POSITION_BITS) * walk.scale;
  return rank_of(0, position) < rank && walk.square - walk.error <= limit * limit;
}

KALTA_END
