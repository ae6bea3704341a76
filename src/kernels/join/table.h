#pragma once

// The GPU kernels whose lanes work apart. Each is a function of the buffer, an argument and the
// lane's number. A row makes its entry points on CUDA and OpenCL, where each list is one program.

#define KALTA_SUSPECT_KERNELS(X) \
  X(bound_suspect, Launch)       \
  X(sift_suspect, Launch)        \
  X(settle_suspect, Launch)      \
  X(prepare_walk, Launch)        \
  X(walk_diagonal, Launch)

#define KALTA_FEW_CHANNEL_KERNELS(X) \
  X(prepare_channel, ChannelLaunch)  \
  X(limit_level, ChannelLaunch)      \
  X(walk_few_channels, ChannelLaunch)

#define KALTA_MANY_CHANNEL_KERNELS(X) X(walk_many_channels, ChannelLaunch)

#define KALTA_ROW_KERNELS(X)    \
  X(measure_rows, RowLaunch)    \
  X(least_in_column, RowLaunch) \
  X(roll_least, RowLaunch)      \
  X(select_mpdist, RowLaunch)   \
  X(bound_warp, RowLaunch)      \
  X(measure_warp, RowLaunch)

#define KALTA_LANE_KERNELS(X) \
  KALTA_SUSPECT_KERNELS(X)    \
  KALTA_FEW_CHANNEL_KERNELS(X) KALTA_MANY_CHANNEL_KERNELS(X) KALTA_ROW_KERNELS(X)
