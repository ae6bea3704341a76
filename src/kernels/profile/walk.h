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

/// The recurrence of filter.h, divided through by both norms.
KALTA_FN struct Walk normalised_step(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                                     struct Side b, i64 j) {
  const struct Operand row = step_into(metric, a, i);
  const struct Operand column = step_into(metric, b, j);
  const double row_scale = 1 / a.norm[i];
  const double column_scale = 1 / b.norm[j];
  const double row_fall = a.norm[i - 1] * row_scale;
  const double column_fall = b.norm[j - 1] * column_scale;
  const double change = (row.p * row_scale) * (column.q * column_scale) +
                        (row.q * row_scale) * (column.p * column_scale);
  walk.square = 2 - ((2 - walk.square) * (row_fall * column_fall) + 2 * change);
  walk.error = walk.error * (row_fall * column_fall) + 0x1p-48 * (1 + row_fall) * (1 + column_fall);
  return walk;
}

KALTA_FN struct Walk plain_step(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                                struct Side b, i64 j) {
  const double entering = a.value[i + metric.window - 1] - b.value[j + metric.window - 1];
  const double leaving = (a.value[i - 1] - b.value[j - 1]) * walk.scale;
  if (walk.square == 0 && entering != 0) return broken_walk();
  const double grown = walk.square + (entering * walk.scale) * (entering * walk.scale);
  walk.square = grown - leaving * leaving;
  walk.error += 0x1p-50 * grown;
  return walk;
}

/// Moves on from pair (i - 1, j - 1) to pair (i, j).
KALTA_FN struct Walk walk_to(struct Walk walk, struct Metric metric, struct Side a, i64 i,
                             struct Side b, i64 j) {
  walk = metric.normalize ? normalised_step(walk, metric, a, i, b, j)
                          : plain_step(walk, metric, a, i, b, j);
  const double fresh_error = 0x1p-51 * (metric.window + 16);
  const double size = metric.normalize ? 1 : walk.square;
  // Written so that NaN fails it.
  if (walk.error <= (0x1p-33 + 4 * fresh_error) * size && size < 0x1p500) return walk;

  const double distance = measure(metric, a, i, b, j);
  const u64 exponent = as_ulong(distance) >> 52;
  walk.scale = metric.normalize || distance == 0 ? 1 : as_double((2046 - exponent) << 52);
  walk.square = (distance * walk.scale) * (distance * walk.scale);
  walk.error = fresh_error * (metric.normalize ? 1 : walk.square);
  return walk;
}

/// Whether the pair that a walk has reached could displace the rank of one of its windows.
KALTA_FN bool may_displace(struct Walk walk, struct Metric metric, u64 rank, i64 position) {
  const double limit = distance_of(metric, rank >> POSITION_BITS) * walk.scale;
  return rank_of(0, position) < rank && walk.square - walk.error <= limit * limit;
}

KALTA_END
