#pragma once

// What a screen reads of each core: its features, its summary and its thresholds.
//
// The features are a unit vector. They hold the means of equal parts of the centred core, which are
// its values unless the window is long, and the norm of what those leave out. Their product is then
// at least the cores' correlation. Two more turn the product of rounded vectors into a likeness.

#include <cuda_fp16.h>

#include "kernels/join/gpu.h"
#include "kernels/join/screen.h"

namespace kalta::kernels {

/// Keeps small features clear of float16's subnormal numbers. A likeness is scaled by its square.
constexpr float feature_scale = 256;

/// The lanes of a warp that work with this one.
template <i32 Lanes>
KALTA_GPU_FN u32 team_mask(i32 lane) {
  return ~0U >> (32 - Lanes) << (lane % 32 / Lanes * Lanes);
}

template <i32 Lanes>
KALTA_GPU_FN double team_sum(double value, u32 mask) {
  KALTA_UNROLL for (i32 gap = Lanes / 2; gap > 0; gap /= 2) {
    value += __shfl_xor_sync(mask, value, gap);
  }
  return value;
}

/// Eight cores take turns, eight features at a time, which is how tensor cores read them.
KALTA_GPU_FN i64 feature_place(i32 features, i64 core, i32 feature) {
  return core / 8 * 8 * features + feature / 8 * 64 + core % 8 * 8 + feature % 8;
}

/// Cores are numbered through the rows, then the columns.
KALTA_GPU_FN void describe_core(u8* memory, const Launch* launch, i64 index, i32 lane) {
  const Screen& screen = launch->screen;
  const bool is_row = index < screen.rows.count;
  const Cores& cores = is_row ? screen.rows : screen.columns;
  const auto core = static_cast<i32>(is_row ? index : index - screen.rows.count);
  const Side side = side_at(memory, is_row ? launch->rows : launch->columns);
  const i64 first = min<i64>(first_window(&screen, cores.stride, core), side.size - 1);
  const i32 length = launch->metric.window - screen.span + 1;
  const double* value = side.value + first + screen.span - 1;

  double sum = 0;
  for (i32 k = lane; k < length; k += CORE_LANES) sum += value[k] - value[0];
  const double mean = team_sum<CORE_LANES>(sum, ~0U) / length;
  const auto centred = [&](i32 k) { return (value[k] - value[0]) - mean; };
  sum = 0;
  for (i32 k = lane; k < length; k += CORE_LANES) sum += centred(k) * centred(k);
  const double square = team_sum<CORE_LANES>(sum, ~0U);
  // A core outside this range is a negligible part of every window that a screen is about.
  const bool has_shape = square > 0x1p-1000 && square < 0x1p1000;
  const double norm = has_shape ? sqrt(square) : 0;

  const auto store = [&](i32 feature, double unit) {
    const __half rounded = __double2half(unit * feature_scale);
    KALTA_AT(__half, cores.features)[feature_place(screen.features, core, feature)] = rounded;
    return static_cast<double>(__half2float(rounded) / feature_scale);
  };
  const i32 spare = screen.features - SPARE_FEATURES;
  const i32 parts = min(length, spare);
  double held = 0;
  double held_rounded = 0;
  for (i32 part = lane; part < spare; part += CORE_LANES) {
    double unit = 0;
    if (has_shape && part < parts) {
      const i32 begin = part * length / parts;
      const i32 end = (part + 1) * length / parts;
      for (i32 k = begin; k < end; ++k) unit += centred(k);
      unit /= norm * sqrt(static_cast<double>(end - begin));
    }
    const double rounded = store(part, unit);
    held += unit * unit;
    held_rounded += rounded * rounded;
  }
  held = team_sum<CORE_LANES>(held, ~0U);
  held_rounded = team_sum<CORE_LANES>(held_rounded, ~0U);
  if (lane != 0) return;

  const double rest = store(spare, sqrt(max(1 - held, 0.0)));
  store(spare + (is_row ? 1 : 2), (1 - held_rounded - rest * rest) / 2);
  store(spare + (is_row ? 2 : 1), 1);
  const double shift = launch->metric.normalize
                           ? ((value[0] - side.value[first]) - side.mean[first]) + mean
                           : (value[0] - launch->metric.centre) + mean;
  KALTA_AT(CoreSummary, cores.summaries)
  [core] = {norm, clamp_size(shift, launch->precision.limit) * sqrt(static_cast<double>(length))};
  // Averaging leaves too little of a noisy core to tell its partners apart.
  const bool is_vague = has_shape && held < 0.6;
  KALTA_AT(u32, cores.tallies)[core] = is_vague ? CORE_IS_LEFT : 0;
  if (is_vague) KALTA_ATOMIC_ADD(&KALTA_AT(Counters, launch->counters)->left, 1);
}

/// Whether a core's windows are cheaper to sweep than its hits are to follow up. That is so if a
/// large share of all windows are nearly as close as their nearest.
KALTA_GPU_FN bool is_left_to_sweep(u8* memory, const Launch* launch, u32& tally, i32 partners) {
  // Where the two cost the same on an H100, and the hits that any core has while its thresholds
  // settle.
  constexpr double hit_share = 1.0 / 24;
  constexpr double first_hits = 1024;
  const double met = static_cast<double>(launch->first_item * partners) /
                     static_cast<double>(launch->bands * launch->layout.blocks);
  if (tally < CORE_IS_LEFT && tally > first_hits * launch->k + hit_share * met) {
    tally = CORE_IS_LEFT;
    KALTA_ATOMIC_ADD(&KALTA_AT(Counters, launch->counters)->left, 1);
  }
  return tally >= CORE_IS_LEFT;
}

/// Turns the cutoffs of a core's windows into its thresholds.
KALTA_GPU_FN void set_thresholds(u8* memory, const Launch* launch, i64 index) {
  const Screen& screen = launch->screen;
  if (index >= screen.rows.count + screen.columns.count) return;
  const bool is_row = index < screen.rows.count;
  const Cores& cores = is_row ? screen.rows : screen.columns;
  const auto core = static_cast<i32>(is_row ? index : index - screen.rows.count);
  const SideOffsets& at = is_row ? launch->rows : launch->columns;
  const Side side = side_at(memory, at);
  const double core_norm = KALTA_AT(CoreSummary, cores.summaries)[core].norm;
  const bool is_left = is_left_to_sweep(memory, launch, KALTA_AT(u32, cores.tallies)[core],
                                        is_row ? screen.columns.count : screen.rows.count);

  CoreThresholds thresholds = highest_thresholds();
  const i64 first = first_window(&screen, cores.stride, core);
  for (i64 i = first; i < first + screen.span; ++i) {
    if (!is_selected(side, is_row ? launch->row_selection : launch->column_selection, i)) continue;
    const double cutoff = is_left ? -1 : KALTA_AT(double, at.cutoffs)[i];
    thresholds =
        launch->metric.normalize
            ? lower_thresholds(thresholds, core_norm, side.norm[i], cutoff, screen.features)
            : lower_plain_thresholds(thresholds, core_norm, cutoff, screen.features);
  }
  KALTA_AT(float4, cores.thresholds)
  [core] = {__double2float_rd(thresholds.alone * feature_scale * feature_scale),
            __double2float_rd(thresholds.together * feature_scale * feature_scale),
            __double2float_ru(thresholds.tangent * feature_scale), 0};
}

}  // namespace kalta::kernels
