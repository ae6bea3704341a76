#pragma once

// What the host and the distance kernels agree on.
//
// Each lane compares its own pair of series, so no lane waits for another and no result depends on
// how many there are. One side of the pairs, the columns, is stored in panels: `width` series
// interleaved point by point, so that a vector or a warp loads a point of each at once. The other
// side, the rows, is stored plainly, and all lanes read the same value of it.
//
// A panel holds its series' lengths, then their points padded with zeros to the longest, then one
// more zero each. A row is a panel of width 1. A point of several channels is their values in turn.

#include "kernels/prelude.h"

KALTA_BEGIN

#define KALTA_COMPARISONS(X) \
  X(dtw_squared)             \
  X(dtw_absolute)            \
  X(dtw_channels_squared)    \
  X(dtw_channels_absolute) X(correlation_peak) X(squares) X(magnitudes) X(mismatches)

#define KALTA_ENUMERATOR(name) compare_##name,
enum { KALTA_COMPARISONS(KALTA_ENUMERATOR) };
#undef KALTA_ENUMERATOR

enum {
  /// The rows in a unit of the comparisons that go point by point. The others have one.
  pointwise_rows = 8,
  /// No back end's strips of DTW are taller.
  tallest_strip = 12,
};

/// Where a panel or a row is, and the range of its series' lengths.
typedef struct Extent {
  i64 start;
  i64 shortest;
  i64 longest;
} Extent;

/// A panel, and the first of the rows to compare it with.
typedef struct Unit {
  i32 row;
  i32 panel;
} Unit;

typedef struct PairLaunch {
  i64 units;
  i64 rows;
  i64 width;
  /// The values that each lane of a unit has of them.
  i64 scratch;
  i64 outputs;
  i64 band;
  i64 channels;
  /// A long DTW takes several launches, each over these rows of its table. The scratch carries
  /// over.
  i64 pass_begin;
  i64 pass_end;
} PairLaunch;

/// A unit as one lane, or one vector of lanes, sees it. Values of `panel`, `scratch` and `out` are
/// `width` apart.
typedef struct Work {
  PairLaunch launch;
  i64 width;
  i64 row;
  KALTA_GLOBAL const Extent* row_extents;
  KALTA_GLOBAL const double* rows;
  Extent extent;
  KALTA_GLOBAL const double* panel;
  KALTA_GLOBAL const double* twiddles;
  KALTA_GLOBAL double* scratch;
  KALTA_GLOBAL double* out;
} Work;

KALTA_FN KALTA_GLOBAL const double* row_points(Work work, i64 row) {
  return work.rows + work.row_extents[row].start + 1;
}

KALTA_END
