#pragma once

// The nearest window by the mean distance over its best 1, 2, 3, ... channels: the *levels*.
//
// A key here is so coarse that a walk nearly always knows it without measuring, yet it is a
// function of the measured distances. So ties cost little, and every device ranks alike.

#include "kernels/join/walk.h"

KALTA_BEGIN

/// So many channels fit in a GPU lane's registers.
enum { FEW_CHANNELS = 8 };

struct ChannelRule {
  i32 count;
  /// So many come first, whatever their distances.
  i32 included;
  /// The others follow in the rising order of their distances times this: 1, or -1 for discords.
  double sign;
  /// The keys in one unit of normalised distance.
  double key_scale;
};

/// A step of a sorting network: the places that get the lesser and the greater of their two values.
struct Exchange {
  i32 low;
  i32 high;
};

/// A pair can improve one level of a window only if its distances, in float32, sum to no more than
/// `sum`, and its other window's position is under `until`.
struct LevelLimit {
  float sum;
  float until;
};

/// Round numbers, at which ties are common, lie in the middle of a key's range.
KALTA_FN u64 coarse_key(struct Metric metric, struct ChannelRule rule, double mean) {
  const double distance = max(mean, 0.0);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and any fixed rule serves.
  return metric.normalize ? (u64)(i64)(distance * rule.key_scale + 0.5)
                          : (as_ulong(distance) + (1UL << 30)) >> 31;
}

/// No less than the error of a sound walk's distance, or of measuring it. See `is_within`.
KALTA_FN double accuracy_of(struct Walk walk, struct Metric metric) {
  if (!(walk.square > 0)) return sound_accuracy(metric);
  const double own = walk.error / (metric.normalize ? sqrt(walk.square) : walk.square);
  return min(own + 8 * measuring_error(metric), sound_accuracy(metric));
}

/// The key of the greatest that a mean of walks can be or, with their accuracy negated, the least.
KALTA_FN u64 key_bound(struct Metric metric, struct ChannelRule rule, double mean,
                       double accuracy) {
  return coarse_key(metric, rule, mean + 2 * accuracy * (metric.normalize ? 1 : mean));
}

KALTA_FN struct LevelLimit level_limit(struct Metric metric, struct ChannelRule rule, u64 rank,
                                       i32 level) {
  const u64 key = rank >> POSITION_BITS;
  const double mean = metric.normalize ? (double)(i64)(key + 1) / rule.key_scale
                                       : as_double(min(key + 1, 0x7FFUL << 21) << 31);
  const double sum = (mean + 1e-18) * (level + 1) * (1 + 0x1p-23 * (level + 4));
  // At a distance of 0 only an earlier window wins. A stuck channel ties there with every other.
  const struct LevelLimit limit = {(float)min(sum, 1e37),
                                   (float)(i32)(key == 0 ? rank : (u64)POSITION_MASK)};
  return limit;
}

/// No more than the sum of a level's measured distances, given that of its sound walks.
KALTA_FN float least_sum(struct Metric metric, double sum, i32 level) {
  return (float)(min(sum, 1e36) * (1 - 0x1p-22) -
                 metric.normalize * 2 * (level + 1) * sound_accuracy(metric));
}

/// Whether a window takes no part in walks.
KALTA_FN bool is_unwalked(u8 grade) { return grade >= GRADE_CONSTANT; }

/// The distance of a pair with such a window.
KALTA_FN double unwalked_distance(u8 row, u8 column) {
  return row == GRADE_GAP || column == GRADE_GAP ? (double)INFINITY : row == column ? 0.0 : 1.0;
}

/// The direct measure, with the rules for gaps and constant windows.
KALTA_FN double measure_any(struct Metric metric, struct Side a, i64 i, struct Side b, i64 j) {
  if (is_unwalked(a.grade[i]) || is_unwalked(b.grade[j]))
    return unwalked_distance(a.grade[i], b.grade[j]);
  return measure(metric, a, i, b, j);
}

/// About the least that a walk's square can be, and 0 for a broken walk.
KALTA_FN float least_square(struct Walk walk, struct Metric metric) {
  const double low = walk.square - walk.error;
  const double positive = low > 0 ? low : 0;
  if (metric.normalize) return (float)positive;
  return (float)(walk.scale > 1 ? 0 : min(positive * (walk.scale < 1 ? 0x1p400 : 1), 1e37));
}

KALTA_END
