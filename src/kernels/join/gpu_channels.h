#pragma once

// Several channels on a GPU: a lane to a diagonal. With FEW_CHANNELS or fewer, every loop over them
// is unrolled and the lane's state stays in registers. `IS_FEW` is a template parameter in CUDA and
// a macro in OpenCL.

#include "kernels/join/channel_launch.h"
#include "kernels/join/gpu.h"

#if !defined(__OPENCL_VERSION__)
#define KALTA_FEW_TEMPLATE template <bool IS_FEW>
#define KALTA_WITH_FEW(function, is_few) function<is_few>
#define KALTA_STATE
#else
#define KALTA_FEW_TEMPLATE
#define KALTA_WITH_FEW(function, is_few) function
#if IS_FEW
#define KALTA_STATE __private
#else
#define KALTA_STATE __global
#endif
#endif

#define KALTA_EACH_CHANNEL(c)                                                         \
  KALTA_UNROLL for (i32 c = 0; c < (IS_FEW ? (i32)FEW_CHANNELS : launch->rule.count); \
                    ++c) if (c < launch->rule.count)

/// The place of channel `c` in a lane's state.
#define KALTA_OWN(c) (IS_FEW ? (i64)(c) : (c)*launch->lanes)

KALTA_BEGIN

KALTA_GPU_FN struct Side channel_at(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                                    struct ChannelOffsets at, i64 channel) {
  const i64 first = channel * launch->pitch;
  const struct Side side = {KALTA_AT(double, at.value) + channel * launch->value_pitch,
                            KALTA_AT(double, at.mean) + first,
                            KALTA_AT(double, at.norm) + first,
                            0,
                            KALTA_AT(u8, at.grade) + first,
                            at.size};
  return side;
}

/// A lane takes one window of one channel, of the rows and then of the columns.
KALTA_GPU_FN void prepare_channel(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                                  i64 index) {
  const i64 places = launch->rule.count * launch->pitch;
  const struct ChannelOffsets at = index < places ? launch->rows : launch->columns;
  const i64 place = index % places;
  const i64 i = place % launch->pitch;
  if (index >= 2 * places || i >= at.size) return;
  const struct Side side = channel_at(memory, launch, at, place / launch->pitch);
  const struct WalkStep step = i < LEAD_WINDOWS || is_unwalked(side.grade[i])
                                   ? breaking_step()
                                   : walk_step_into(launch->metric, side, i);
  KALTA_AT(double, at.p)[place] = step.p;
  KALTA_AT(double, at.q)[place] = step.q;
  KALTA_AT(double, at.fall)[place] = step.fall;
}

/// Likewise for one level.
KALTA_GPU_FN void limit_level(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                              i64 index) {
  const i64 places = launch->rule.count * launch->pitch;
  const struct ChannelOffsets at = index < places ? launch->rows : launch->columns;
  const i64 place = index % places;
  if (index >= 2 * places || place % launch->pitch >= at.size) return;
  KALTA_AT(struct LevelLimit, at.limits)
  [place] = level_limit(launch->metric, launch->rule, KALTA_AT(u64, at.ranks)[place],
                        (i32)(place / launch->pitch));
}

KALTA_GPU_FN struct WalkStep channel_step(KALTA_GLOBAL u8* memory, struct ChannelOffsets at,
                                          i64 place) {
  const struct WalkStep step = {KALTA_AT(double, at.p)[place], KALTA_AT(double, at.q)[place],
                                KALTA_AT(double, at.fall)[place]};
  return step;
}

/// Sorts an array of a lane's state, but for the included channels.
#define KALTA_SORT_CHANNELS(Type, values)                                         \
  if (IS_FEW) {                                                                   \
    KALTA_EACH_CHANNEL(c) {                                                       \
      KALTA_UNROLL for (i32 k = c; k > 0; --k) {                                  \
        if (k > launch->rule.included) KALTA_EXCHANGE(Type, values, k - 1, k)     \
      }                                                                           \
    }                                                                             \
  } else {                                                                        \
    for (i64 k = 0; k < launch->exchanges; ++k) {                                 \
      const struct Exchange pair = KALTA_AT(struct Exchange, launch->network)[k]; \
      KALTA_EXCHANGE(Type, values, KALTA_OWN(pair.low), KALTA_OWN(pair.high))     \
    }                                                                             \
  }

#define KALTA_EXCHANGE(Type, values, low, high)              \
  {                                                          \
    const Type lesser = fmin((values)[low], (values)[high]); \
    (values)[high] = fmax((values)[low], (values)[high]);    \
    (values)[low] = lesser;                                  \
  }

KALTA_GPU_FN bool is_within_limit(KALTA_GLOBAL u8* memory, struct ChannelOffsets at, i64 place,
                                  float sum, i32 other) {
  const struct LevelLimit limit = KALTA_AT(struct LevelLimit, at.limits)[place];
  return (sum <= limit.sum) & ((float)other < limit.until);
}

/// Takes the walks on to pair (i, j), and sets `lows` to their least squares. Returns whether any
/// is broken.
KALTA_FEW_TEMPLATE
KALTA_GPU_FN bool step_walks(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                             i32 normalize, i32 i, i32 j, KALTA_STATE struct Walk* walks,
                             KALTA_STATE float* lows) {
  const struct Metric metric = {launch->metric.window, normalize, 0};
  const i32 count = launch->rule.count;
  bool is_broken = false;
  // Four channels go without a branch, so that their loads overlap. Spare ones repeat the last.
  KALTA_UNROLL for (i32 four = 0; four < (IS_FEW ? (i32)FEW_CHANNELS : count); four += 4) {
    if (four >= count) break;
    KALTA_UNROLL for (i32 c = four; c < four + 4; ++c) {
      if (!IS_FEW && c >= count) break;
      const i64 first = min(c, count - 1) * launch->pitch;
      struct Walk walk = walks[KALTA_OWN(c)];
      if (normalize) walk.scale = 1;
      walk = step_walk(walk, metric, channel_step(memory, launch->rows, first + i),
                       channel_step(memory, launch->columns, first + j), true);
      walks[KALTA_OWN(c)] = walk;
      lows[KALTA_OWN(c)] = least_square(walk, metric);
      is_broken |= (c < count) & (isnan(walk.square) != 0);
    }
  }
  return is_broken;
}

/// Takes the walks on to pair (i, j). Returns whether it might improve any level of either window.
KALTA_FEW_TEMPLATE
KALTA_GPU_FN bool step_channels(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch, i32 i,
                                i32 j, KALTA_STATE struct Walk* walks, KALTA_STATE float* lows) {
  const float sign = (float)launch->rule.sign;
  const bool is_broken =
      launch->metric.normalize
          ? KALTA_WITH_FEW(step_walks, IS_FEW)(memory, launch, 1, i, j, walks, lows)
          : KALTA_WITH_FEW(step_walks, IS_FEW)(memory, launch, 0, i, j, walks, lows);
  // OpenCL may round this root less well than the limits allow for.
  KALTA_EACH_CHANNEL(c) lows[KALTA_OWN(c)] = sign * sqrt(lows[KALTA_OWN(c)]) * (1 - 0x1p-21F);
  if (is_broken) {
    KALTA_EACH_CHANNEL(c) {
      const u8 row = KALTA_AT(u8, launch->rows.grade)[c * launch->pitch + i];
      const u8 column = KALTA_AT(u8, launch->columns.grade)[c * launch->pitch + j];
      if (is_unwalked(row) || is_unwalked(column))
        lows[KALTA_OWN(c)] = sign * (float)unwalked_distance(row, column);
    }
  }
  KALTA_SORT_CHANNELS(float, lows)
  float sum = 0;
  bool may_improve = false;
  KALTA_EACH_CHANNEL(level) {
    sum += sign * lows[KALTA_OWN(level)];
    may_improve |= is_within_limit(memory, launch->rows, level * launch->pitch + i, sum, j);
    may_improve |= is_within_limit(memory, launch->columns, level * launch->pitch + j, sum, i);
  }
  return may_improve;
}

/// Offers the pair to each level whose key is known. Returns whether any other might have won.
KALTA_FEW_TEMPLATE
KALTA_GPU_FN bool rank_channels(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch, i32 i,
                                i32 j, bool measures, KALTA_STATE struct Walk* walks,
                                KALTA_STATE double* distances) {
  const struct Metric metric = launch->metric;
  const struct ChannelRule rule = launch->rule;
  // A whole warp waits for a lane that measures, so doubt is kept to the walks' own errors.
  double accuracy = 0;
  // One copy of the measure serves all the channels.
  for (i32 channel = 0; channel < rule.count; ++channel) {
    struct Walk walk = walks[IS_FEW ? 0 : KALTA_OWN(channel)];
    if (IS_FEW) {
      KALTA_EACH_CHANNEL(c) walk = c == channel ? walks[c] : walk;
    }
    double distance = walked_distance(walk);
    if (measures || !is_sound(walk, metric)) {
      const struct Side a = channel_at(memory, launch, launch->rows, channel);
      const struct Side b = channel_at(memory, launch, launch->columns, channel);
      distance = measure_any(metric, a, i, b, j);
      if (!is_unwalked(a.grade[i]) && !is_unwalked(b.grade[j])) walk = fresh_walk(metric, distance);
    } else {
      accuracy = max(accuracy, accuracy_of(walk, metric));
    }
    if (IS_FEW) {
      KALTA_EACH_CHANNEL(c) {
        walks[c] = c == channel ? walk : walks[c];
        distances[c] = c == channel ? rule.sign * distance : distances[c];
      }
    } else {
      walks[KALTA_OWN(channel)] = walk;
      distances[KALTA_OWN(channel)] = rule.sign * distance;
    }
  }
  KALTA_SORT_CHANNELS(double, distances)
  double sum = 0;
  bool is_in_doubt = false;
  KALTA_EACH_CHANNEL(level) {
    sum += rule.sign * distances[KALTA_OWN(level)];
    const i64 first = level * launch->pitch;
    const float low = least_sum(metric, sum, level);
    if (isinf(sum) || !(is_within_limit(memory, launch->rows, first + i, low, j) ||
                        is_within_limit(memory, launch->columns, first + j, low, i)))
      continue;
    const double mean = sum / (level + 1);
    const u64 key = coarse_key(metric, rule, mean);
    if (!measures &&
        key_bound(metric, rule, mean, -accuracy) != key_bound(metric, rule, mean, accuracy)) {
      is_in_doubt = true;
      continue;
    }
    KALTA_ATOMIC_MIN(KALTA_AT(u64, launch->rows.ranks) + first + i, rank_of(key, j));
    KALTA_ATOMIC_MIN(KALTA_AT(u64, launch->columns.ranks) + first + j, rank_of(key, i));
  }
  return is_in_doubt;
}

KALTA_FEW_TEMPLATE
KALTA_GPU_FN void follow_diagonal(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                                  i64 index, KALTA_STATE struct Walk* walks,
                                  KALTA_STATE double* distances, KALTA_STATE float* lows) {
  const struct Layout layout = launch->layout;
  const i64 item = launch->first_item + index / layout.width;
  const i32 strip = (i32)(item % launch->strips);
  const i32 first_row = LEAD_WINDOWS + strip * layout.height;
  const struct Block block =
      block_at(layout, launch->columns.size, strip, item / launch->strips, first_row, first_row);
  const i32 first_column = block.first_column + (i32)(index % layout.width);
  const bool is_included = !is_excluded(layout, first_row, first_column) &&
                           first_column - first_row >= launch->least_diagonal;
  KALTA_UNROLL for (i32 c = 0; c < (IS_FEW ? (i32)FEW_CHANNELS : launch->rule.count); ++c) {
    walks[KALTA_OWN(c)] = broken_walk();
    distances[KALTA_OWN(c)] = 0;
  }
  const i32 end = min(block.end_step, (i32)launch->rows.size - first_row);
  for (i32 step = block.first_step; step < end; ++step) {
    const i32 i = first_row + step;
    const i32 j = first_column + step;
    if (is_included && j >= LEAD_WINDOWS && j < launch->columns.size &&
        KALTA_WITH_FEW(step_channels, IS_FEW)(memory, launch, i, j, walks, lows)) {
      for (bool measures = false;
           KALTA_WITH_FEW(rank_channels, IS_FEW)(memory, launch, i, j, measures, walks, distances);)
        measures = true;
    }
    KALTA_REUNITE();
  }
}

/// A group takes a block of one strip.
#if !defined(__OPENCL_VERSION__) || IS_FEW
KALTA_GPU_FN void walk_few_channels(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                                    i64 index) {
  struct Walk walks[FEW_CHANNELS];
  double distances[FEW_CHANNELS];
  float lows[FEW_CHANNELS];
  KALTA_WITH_FEW(follow_diagonal, true)(memory, launch, index, walks, distances, lows);
}
#endif

#if !defined(__OPENCL_VERSION__) || !IS_FEW
KALTA_GPU_FN void walk_many_channels(KALTA_GLOBAL u8* memory, const struct ChannelLaunch* launch,
                                     i64 index) {
  KALTA_WITH_FEW(follow_diagonal, false)
  (memory, launch, index, KALTA_AT(struct Walk, launch->walks) + index,
   KALTA_AT(double, launch->distances) + index, KALTA_AT(float, launch->lows) + index);
}
#endif

KALTA_END
