#pragma once

// What every matrix-profile kernel knows of a series, and how a neighbor is ranked.
//
// Inside the engine a normalised window has norm 1, so a normalised distance is the public one
// divided by sqrt(window). A `square` is the square of a distance.

#include "kernels/prelude.h"

KALTA_BEGIN

enum {
  /// Windows before a tile's first that kernels may read: the widest block of columns, and more.
  LEAD_WINDOWS = 576,
  /// Windows that share one bound on rounding error.
  NOISE_BLOCK = 64,
  /// The low bits of a rank, which hold a position within a tile.
  POSITION_BITS = 21,
  POSITION_MASK = (1 << POSITION_BITS) - 1,
  KEY_BITS = 64 - POSITION_BITS,
};

/// The cheapest arithmetic that can be trusted with a window. A pair of windows needs the dearer.
enum {
  GRADE_FLOAT32 = 0,
  GRADE_FLOAT64 = 1,
  /// So much quieter than what came just before it that a running sum must start again.
  GRADE_RESTART = 2,
  /// Normalised and constant: its distances are known without a search.
  GRADE_CONSTANT = 3,
  GRADE_GAP = 4,
};

struct Metric {
  i32 window;
  i32 normalize;
  /// A typical value, which plain distance subtracts before it rounds to float32.
  double centre;
};

/// A stretch of windows: the rows or the columns of a tile, or a whole series.
struct Side {
  KALTA_GLOBAL const double* value;
  /// Relative to the window's first value, so that a large offset costs no digits.
  KALTA_GLOBAL const double* mean;
  /// Of the centred window.
  KALTA_GLOBAL const double* norm;
  /// One for each NOISE_BLOCK windows; see join/noise.cpp.
  KALTA_GLOBAL const double* noise;
  KALTA_GLOBAL const u8* grade;
  i64 size;
};

/// A distance rounded up to KEY_BITS bits: fixed point if normalised, else floating point.
KALTA_FN u64 key_of(struct Metric metric, double distance) {
  if (metric.normalize) return (u64)ceil(distance * 0x1p41);
  return (as_ulong(distance) + (POSITION_MASK >> 1)) >> (POSITION_BITS - 1);
}

/// The greatest distance that has this key.
KALTA_FN double distance_of(struct Metric metric, u64 key) {
  if (metric.normalize) return (double)key * 0x1p-41;
  return as_double(min(key << (POSITION_BITS - 1), as_ulong((double)INFINITY)));
}

/// Orders neighbors by distance, then by position, so that the best is the same in whatever order
/// they are found. Rank 0 marks a window that seeks no neighbor.
KALTA_FN u64 rank_of(u64 key, i64 position) { return key << POSITION_BITS | (u64)position; }

/// The square that a pair must reach to displace `rank`; negative if none can.
KALTA_FN double cutoff_of(struct Metric metric, u64 rank) {
  const double distance = distance_of(metric, rank >> POSITION_BITS);
  return rank == 0 ? -1.0 : distance * distance;
}

KALTA_END
