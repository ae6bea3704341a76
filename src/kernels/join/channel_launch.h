#pragma once

// The argument of the GPU kernels for several channels. Arrays are offsets into one buffer.

#include "kernels/join/block.h"
#include "kernels/join/channels.h"

KALTA_BEGIN

/// Each array has a stretch of `pitch` elements for each channel or level; `value` has
/// `value_pitch`.
struct ChannelOffsets {
  i64 value;
  i64 mean;
  i64 norm;
  i64 grade;
  /// The fields of a WalkStep.
  i64 p;
  i64 q;
  i64 fall;
  i64 ranks;
  i64 limits;
  i64 size;
};

struct ChannelLaunch {
  struct Metric metric;
  struct ChannelRule rule;
  struct Layout layout;
  struct ChannelOffsets rows;
  struct ChannelOffsets columns;
  i64 pitch;
  i64 value_pitch;
  /// No pair has a lesser column - row.
  i64 least_diagonal;
  /// Strip s starts `layout.height` rows after strip s - 1. Items go through them before the next
  /// turn.
  i64 strips;
  i64 first_item;
  /// For more than FEW_CHANNELS: the sorting network, and each lane's state.
  i64 network;
  i64 exchanges;
  i64 walks;
  i64 distances;
  i64 lows;
  i64 lanes;
};

KALTA_END
