#pragma once

// Follows up a screen's hit by a float64 sweep of its one span, and lists the suspects. The sweep
// starts from the most hopeful sum that the likeness allows, which rules out most hits; the rest
// are swept again from a direct sum.

#include "backend/cuda/join/screen_cores.cuh"
#include "kernels/join/gpu_operands.h"
#include "kernels/join/gpu_settle.h"

namespace kalta::kernels {

KALTA_GPU_FN u32 core_of(const Screen& screen, const Cores& cores, i32 window) {
  return static_cast<u32>(window - first_window(&screen, cores.stride, 0)) / cores.stride;
}

/// Counts a hit against each core whose thresholds it reached.
KALTA_GPU_FN void tally_hit(u8* memory, const Screen& screen, Suspect hit) {
  const u32 i = core_of(screen, screen.rows, hit.row);
  const u32 j = core_of(screen, screen.columns, hit.column);
  const float4 row = KALTA_AT(float4, screen.rows.thresholds)[i];
  const float4 column = KALTA_AT(float4, screen.columns.thresholds)[j];
  const float likeness = static_cast<float>(hit.sum) * (feature_scale * feature_scale);
  const float together = fmaf(row.z, column.z, likeness);
  if (likeness >= row.x && together >= row.y) atomicAdd(KALTA_AT(u32, screen.rows.tallies) + i, 1);
  if (likeness >= column.x && together >= column.y) {
    atomicAdd(KALTA_AT(u32, screen.columns.tallies) + j, 1);
  }
}

class HitFollower {
 public:
  KALTA_GPU_FN HitFollower(u8* memory, const Launch* launch, i32 lane)
      : memory_(memory),
        launch_(launch),
        lane_(lane % HIT_LANES),
        team_(team_mask<HIT_LANES>(lane)) {}

  /// Returns whether it took a direct sum.
  KALTA_GPU_FN bool follow(Suspect hit) const {
    u8* memory = memory_;
    const Screen& screen = launch_->screen;
    const CoreSummary row =
        KALTA_AT(CoreSummary, screen.rows.summaries)[core_of(screen, screen.rows, hit.row)];
    const CoreSummary column = KALTA_AT(
        CoreSummary, screen.columns.summaries)[core_of(screen, screen.columns, hit.column)];
    const double before_core = products(hit, 0, screen.span - 1);

    const double covariance =
        row.norm * column.norm * greatest_correlation(hit.sum, screen.features);
    const double apart = row.shift - column.shift;
    // The factor covers the rounding of the norms and the levels.
    hit.sum =
        before_core +
        (launch_->metric.normalize
             ? row.shift * column.shift + covariance
             : (apart * apart + row.norm * row.norm + column.norm * column.norm) * (1 - 0x1p-20) -
                   2 * covariance);
    bool may_matter = false;
    sweep(hit, [&](Suspect) { may_matter = true; });
    if (!__any_sync(team_, may_matter)) return false;

    hit.sum = before_core + products(hit, screen.span - 1, launch_->metric.window);
    sweep(hit, [&](Suspect suspect) { list(suspect); });
    return true;
  }

 private:
  /// Part of the direct sum of a pair.
  KALTA_GPU_FN double products(Suspect pair, i32 begin, i32 end) const {
    const Side rows = side_at(memory_, launch_->rows);
    const Side columns = side_at(memory_, launch_->columns);
    const double* x = rows.value + pair.row;
    const double* y = columns.value + pair.column;
    double sum = 0;
    if (!launch_->metric.normalize) {
      for (i32 k = begin + lane_; k < end; k += HIT_LANES) sum = fma(x[k] - y[k], x[k] - y[k], sum);
      return team_sum<HIT_LANES>(sum, team_);
    }
    const double x_first = x[0];
    const double y_first = y[0];
    const double x_mean = rows.mean[pair.row];
    const double y_mean = columns.mean[pair.column];
#pragma unroll 4
    for (i32 k = begin + lane_; k < end; k += HIT_LANES) {
      sum = fma((x[k] - x_first) - x_mean, (y[k] - y_first) - y_mean, sum);
    }
    return team_sum<HIT_LANES>(sum, team_);
  }

  /// Visits the pairs of the span from `first` on that pass either test of filter.h.
  template <class Visit>
  KALTA_GPU_FN void sweep(Suspect first, Visit visit) const {
    u8* memory = memory_;
    const i32 span = launch_->screen.span;
    const bool is_plain = !launch_->metric.normalize;
    for (i32 done = 0; done < span; done += HIT_LANES) {
      const i32 step = done + lane_;
      const i32 i = first.row + step;
      const i32 j = first.column + step;
      const auto row = KALTA_AT(QuadOf<double>, launch_->row_operands)[i];
      const auto column =
          KALTA_AT(QuadOf<double>, launch_->column_operands)[column_place(launch_, j)];
      const double entering = row.x - column.x;
      const double leaving = row.y - column.y;
      double sum = step == 0  ? 0
                   : is_plain ? entering * entering - leaving * leaving
                              : fma(row.y, column.x, row.x * column.y);
      KALTA_UNROLL for (i32 gap = 1; gap < HIT_LANES; gap *= 2) {
        const double earlier = __shfl_up_sync(team_, sum, gap, HIT_LANES);
        if (lane_ >= gap) sum += earlier;
      }
      sum += first.sum;
      const bool passes = is_plain ? sum <= row.w + column.z || sum <= column.w + row.z
                                   : sum >= row.w * column.z || sum >= column.w * row.z;
      if (step < span && passes) visit({i, j, sum});
      if (done + HIT_LANES < span) first.sum = __shfl_sync(team_, sum, HIT_LANES - 1, HIT_LANES);
    }
  }

  /// Cutoffs fall as it goes, so that of a cluster of better pairs only a few are listed.
  KALTA_GPU_FN void list(Suspect suspect) const {
    u8* memory = memory_;
    if (!is_selected(side_at(memory, launch_->rows), launch_->row_selection, suspect.row) ||
        !is_selected(side_at(memory, launch_->columns), launch_->column_selection,
                     suspect.column)) {
      return;
    }
    const Interval interval = suspect_interval(memory, launch_, suspect);
    const double cutoff = max(__ldcg(KALTA_AT(double, launch_->rows.cutoffs) + suspect.row),
                              __ldcg(KALTA_AT(double, launch_->columns.cutoffs) + suspect.column));
    if (interval.low > cutoff) return;
    if (launch_->k == 1) lower_cutoffs(memory, launch_, suspect, interval.high);
    const i64 place = KALTA_ATOMIC_ADD(&KALTA_AT(Counters, launch_->counters)->suspects, 1);
    if (place < launch_->capacity) KALTA_AT(Suspect, launch_->suspects)[place] = suspect;
  }

  u8* memory_;
  const Launch* launch_;
  i32 lane_;
  u32 team_;
};

/// Each group takes runs of adjacent hits, which share their columns.
KALTA_GPU_FN void follow_hits(u8* memory, const Launch* launch, i64 group, i64 groups, i32 lane) {
  constexpr i32 teams = SCREEN_LANES / HIT_LANES;
  constexpr i32 run = 4 * teams;
  Counters* counters = KALTA_AT(Counters, launch->counters);
  const i64 count = min<i64>(counters->hits, launch->screen.capacity);
  for (i64 at = group * SCREEN_LANES + lane; at < count; at += groups * SCREEN_LANES) {
    tally_hit(memory, launch->screen, KALTA_AT(Suspect, launch->screen.hits)[at]);
  }
  const HitFollower follower(memory, launch, lane);
  u32 summed = 0;
  for (i64 first = group * run; first < count; first += groups * run) {
    for (i64 at = first + lane / HIT_LANES; at < min(first + run, count); at += teams) {
      summed += follower.follow(KALTA_AT(Suspect, launch->screen.hits)[at]) ? 1 : 0;
    }
  }
  if (lane % HIT_LANES == 0 && summed > 0) KALTA_ATOMIC_ADD(&counters->summed, summed);
}

}  // namespace kalta::kernels
