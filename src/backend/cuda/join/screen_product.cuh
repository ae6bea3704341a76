#pragma once

// The screen's matrix product, on float16 tensor cores. Each warp keeps the features of its columns
// in registers, while blocks of rows stream through team memory. It stores only the hits.

#include <cuda_pipeline.h>

#include "backend/cuda/join/screen_columns.cuh"
#include "backend/join/screen_plan.hpp"

namespace kalta::kernels {

using join::screen_band_columns;
using join::screen_block_rows;

/// values[place], for values that are in registers.
template <i32 Count>
KALTA_GPU_FN float pick(const float* values, u32 place) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    const float low = pick<Count / 2>(values, place);
    const float high = pick<Count / 2>(values + Count / 2, place);
    return (place & Count / 2) != 0 ? high : low;
  }
}

/// A warp's hits, which join the launch's list many at a time.
class HitQueue {
 public:
  static constexpr i32 room = 64;

  KALTA_GPU_FN HitQueue(u8* memory, const Launch* launch, Suspect* slots, i32 lane)
      : memory_(memory), launch_(launch), slots_(slots), lane_(lane) {}

  /// For the whole warp.
  KALTA_GPU_FN void add(bool is_hit, Suspect hit) {
    const u32 lanes = __ballot_sync(~0U, is_hit);
    if (is_hit) slots_[size_ + __popc(lanes & ((1U << lane_) - 1))] = hit;
    size_ += __popc(lanes);
    if (size_ > room - 32) flush();
  }

  KALTA_GPU_FN void flush() {
    u8* memory = memory_;
    i64 first = 0;
    if (lane_ == 0 && size_ > 0) {
      first = KALTA_ATOMIC_ADD(&KALTA_AT(Counters, launch_->counters)->hits, size_);
    }
    first = __shfl_sync(~0U, first, 0);
    __syncwarp();
    for (i32 at = lane_; at < size_ && first + at < launch_->screen.capacity; at += 32) {
      KALTA_AT(Suspect, launch_->screen.hits)[first + at] = slots_[at];
    }
    __syncwarp();
    size_ = 0;
  }

 private:
  u8* memory_;
  const Launch* launch_;
  Suspect* slots_;
  i32 lane_;
  i32 size_ = 0;
};

/// The blocks that one group takes, all of one band. Bands that run together are a few turns apart,
/// so they find their rows in the cache; yet the first turns are a fair sample for every window.
class BlockOrder {
 public:
  KALTA_GPU_FN BlockOrder(const Launch* launch, i64 group) : launch_(launch) {
    const i64 bands = launch->bands;
    const i64 blocks = launch->layout.blocks;
    const i64 width = min(bands, launch->end_item - launch->first_item);
    const i64 item = launch->first_item + group % width + group / width * SCREEN_TURNS * bands;
    turns_left_ = min<i64>((launch->end_item - item + bands - 1) / bands, SCREEN_TURNS);
    block_ = (item / bands + item % bands * blocks / bands) * launch->layout.stride % blocks;
    first_column_ = item % bands * launch->screen.band_stride % bands *
                    screen_band_columns(launch->screen.features);
  }

  KALTA_GPU_FN i32 first_column() const { return first_column_; }

  /// The first row of the next block that is not wholly excluded, or -1.
  KALTA_GPU_FN i32 next() {
    const Screen& screen = launch_->screen;
    const i32 rows = screen_block_rows(screen.features);
    const i32 last_column = first_column_ + screen_band_columns(screen.features) - 1;
    while (turns_left_-- > 0) {
      const i32 row = block_ * rows;
      block_ += launch_->layout.stride;
      if (block_ >= launch_->layout.blocks) block_ -= launch_->layout.blocks;
      if (!is_excluded(launch_->layout, row * screen.rows.stride,
                       last_column * screen.columns.stride) ||
          !is_excluded(launch_->layout, (row + rows - 1) * screen.rows.stride,
                       first_column_ * screen.columns.stride)) {
        return row;
      }
    }
    return -1;
  }

 private:
  const Launch* launch_;
  i32 turns_left_;
  i32 block_;
  i32 first_column_;
};

template <i32 Features>
class ScreenProduct {
  static constexpr i32 block_rows = screen_block_rows(Features);
  static constexpr i32 tiles = screen_band_columns(Features) / (SCREEN_LANES / 32) / tile_columns;
  using Columns = HeldColumns<Features, tiles>;

 public:
  struct TeamMemory {
    alignas(128) u32 features[2][block_rows * Features / 2];
    /// Warps that lag still read those of a block while the one after next arrives.
    float4 thresholds[4][block_rows];
    Suspect hits[SCREEN_LANES / 32][HitQueue::room];
  };

  KALTA_GPU_FN ScreenProduct(u8* memory, const Launch* launch, i32 lane, TeamMemory* team)
      : memory_(memory),
        launch_(launch),
        lane_(lane),
        team_(team),
        hits_(memory, launch, team->hits[lane / 32], lane % 32) {}

  // Half of the warps meet the others before they judge a block's last products, and so lag behind.
  // The tensor cores then work for one half while the other judges.
  KALTA_GPU_FN void run(i64 group) {
    BlockOrder order(launch_, group);
    i32 row = order.next();
    if (row < 0) return;
    fetch(row, 0);
    hold_columns(order.first_column() + lane_ / 32 * tiles * tile_columns);
    typename Columns::Sums sums{};
    const bool lags = __shfl_sync(~0U, lane_, 0) >= SCREEN_LANES / 2;
    if (lags) meet();
    for (i32 turn = 0; row >= 0; ++turn) {
      if (!lags) meet();
      const u32* features = team_->features[turn & 1];
      const float4* thresholds = team_->thresholds[turn & 3];
      i32 next_row = -1;
#pragma unroll 1
      for (i32 done = 0; done < block_rows; done += product_rows) {
        columns_.start_products(features + done * Features / 2, lane_ % 32, sums);
        if (done == 0 && (next_row = order.next()) >= 0) fetch(next_row, turn + 1);
        Columns::finish_products(sums);
        if (lags && done + product_rows == block_rows && next_row >= 0) meet();
        u32 bits[tiles];
        judge(thresholds + done, sums, bits);
        KALTA_UNROLL for (i32 tile = 0; tile < tiles; ++tile) {
          list_hits(bits[tile], row + done, column_ + tile * tile_columns, sums[tile]);
        }
      }
      row = next_row;
    }
    hits_.flush();
  }

 private:
  /// Waits until the next block has arrived, and no warp multiplies the last.
  static KALTA_GPU_FN void meet() {
    __pipeline_wait_prior(0);
    Columns::publish_rows();
    // Unlike __syncthreads, this may be reached from different places.
    __barrier_sync_count(1, SCREEN_LANES);
  }

  KALTA_GPU_FN void fetch(i32 row, i32 turn) const {
    u8* memory = memory_;
    const Cores& cores = launch_->screen.rows;
    const uint4* from = KALTA_AT(uint4, cores.features) + i64{row} * Features / 8;
    KALTA_UNROLL for (i32 done = 0; done < block_rows * Features / 8; done += SCREEN_LANES) {
      __pipeline_memcpy_async(team_->features[turn & 1] + 4 * (done + lane_), from + done + lane_,
                              sizeof(uint4));
    }
    if (lane_ < block_rows) {
      __pipeline_memcpy_async(team_->thresholds[turn & 3] + lane_,
                              KALTA_AT(float4, cores.thresholds) + row + lane_, sizeof(float4));
    }
    __pipeline_commit();
  }

  KALTA_GPU_FN void hold_columns(i32 first) {
    u8* memory = memory_;
    const Cores& cores = launch_->screen.columns;
    columns_.load(KALTA_AT(u32, cores.features) + i64{first} * Features / 2, lane_ % 32);
    column_ = first + lane_ % 32 / 4;
    KALTA_UNROLL for (i32 half = 0; half < 2 * tiles; ++half) {
      column_thresholds_[half / 2][half % 2] =
          KALTA_AT(float4, cores.thresholds)[column_ + 8 * half];
    }
  }

  KALTA_GPU_FN u32 row_of(u32 place) const { return place / 4 * 8 + lane_ % 4 * 2 + place % 2; }

  /// Sets a bit for each sum that reaches the thresholds of its row or those of its column.
  KALTA_GPU_FN void judge(const float4* row_thresholds, const typename Columns::Sums& sums,
                          u32* bits) const {
    KALTA_UNROLL for (i32 tile = 0; tile < tiles; ++tile) bits[tile] = ~0U;
    KALTA_UNROLL for (i32 place = tile_sums - 1; place >= 0; --place) {
      const float4 row = row_thresholds[row_of(place)];
      KALTA_UNROLL for (i32 tile = 0; tile < tiles; ++tile) {
        const float sum = sums[tile][place];
        const float4 column = column_thresholds_[tile][place / 2 % 2];
        const float together = fmaf(row.z, column.z, sum);
        const auto falls_short = [&](const float4& thresholds) {
          return __float_as_uint(sum - thresholds.x) | __float_as_uint(together - thresholds.y);
        };
        bits[tile] = __funnelshift_l(falls_short(row) & falls_short(column), bits[tile], 1);
      }
    }
    KALTA_UNROLL for (i32 tile = 0; tile < tiles; ++tile) bits[tile] = ~bits[tile];
  }

  KALTA_GPU_FN void list_hits(u32 bits, i32 first_row, i32 first_column, const float* sum) {
    const Screen& screen = launch_->screen;
    for (; __any_sync(~0U, bits != 0); bits &= bits - 1) {
      const u32 place = (__ffs(bits) - 1) & (tile_sums - 1);
      const i32 i = first_window(&screen, screen.rows.stride, first_row + row_of(place));
      const i32 j = first_window(&screen, screen.columns.stride, first_column + place / 2 % 2 * 8);
      hits_.add(bits != 0 && i < launch_->rows.size && j < launch_->columns.size &&
                    !is_excluded(launch_->layout, i, j),
                {i, j, pick<tile_sums>(sum, place) / (feature_scale * feature_scale)});
    }
  }

  u8* memory_;
  const Launch* launch_;
  i32 lane_;
  TeamMemory* team_;
  HitQueue hits_;
  /// That of this lane's first sum.
  i32 column_;
  Columns columns_;
  float4 column_thresholds_[tiles][2];
};

}  // namespace kalta::kernels
