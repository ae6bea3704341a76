#pragma once

// A reduction in which each pair within a range adds a whole number, its weight. The weight is a
// function of the measured distance, though a running sum nearly always settles it. Whole numbers
// add up alike in any order, so a tally has the same bits on every device.

#include "kernels/join/filter.h"
#include "kernels/join/measure.h"

KALTA_BEGIN

enum {
  /// No tally: each window keeps its nearest neighbors.
  KEEP_NEAREST = 0,
  /// Each window keeps the total of its pairs' weights.
  KEEP_TOTALS = 1,
  /// Each cell of a grid over the pairs keeps its greatest weight. It starts at 0.
  KEEP_GREATEST = 2,
};

/// A pair at a distance d of up to `farthest` weighs floor(top - slope * d^2).
struct Tally {
  i64 keeps;
  double farthest;
  double top;
  double slope;
};

/// The cells in which the pairs of one window lie.
struct Line {
  i32 cells;
  i32 stride;
};

/// Only normalised squares have a slope, and none is over 4.
KALTA_FN double weight_of(struct Tally tally, double square) {
  return floor(tally.top - tally.slope * min(square, 4.0));
}

KALTA_FN double range_cutoff(struct Tally tally, double scale) {
  return tally.farthest * scale * fabs(tally.farthest * scale);
}

/// The square that a pair must reach to raise any cell of a line that starts at `first`.
KALTA_FN double line_cutoff(struct Tally tally, KALTA_GLOBAL const i64* first, struct Line line) {
  i64 least = first[0];
  for (i64 cell = 1; cell < line.cells; ++cell) least = min(least, first[cell * line.stride]);
  return (tally.top - ((double)least + 1)) / tally.slope + 0x1p-40;
}

/// The weight of every square in an interval: 0 beyond `cutoff`, and NaN if they differ.
KALTA_FN double certain_weight(struct Tally tally, struct Interval square, double cutoff) {
  const double weight = weight_of(tally, square.low);
  const bool is_certain = (square.high <= cutoff) & (weight == weight_of(tally, square.high));
  return square.low > cutoff ? 0.0 : is_certain ? weight : (double)NAN;
}

KALTA_FN double measured_weight(struct Tally tally, double distance) {
  return distance <= tally.farthest ? weight_of(tally, distance * distance) : 0.0;
}

KALTA_END
