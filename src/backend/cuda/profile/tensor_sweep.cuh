#pragma once

// The normalised float64 sweep on tensor cores. A warp holds 16 strips by 64 columns, and a step is
// one 16x8x4 product for each 8 columns. Its four terms are the two of the recurrence, minus this
// step's threshold, plus the last step's; so the accumulator holds sum - threshold and only its
// sign is read. The demands of the warp's columns are pooled, as in gpu_sweep.h.
//
// Tile u holds columns u, u + 8, u + 16 and so on, so at the next step it reads what tile u + 1
// read.

#include "kernels/profile/gpu_sweep.h"

namespace kalta::kernels {

constexpr u32 all_lanes = ~0U;

/// c + a * b in the fragment layout of PTX's mma.m16n8k4: with g = lane / 4 and k = lane % 4, a
/// lane has a(g, k) and a(g + 8, k); b(k, g); and c(g, 2k), c(g, 2k + 1), c(g + 8, 2k), c(g + 8, 2k
/// + 1).
struct Fragment {
  double c[4];
};

KALTA_GPU_FN Fragment multiply_add(const double (&a)[2], double b, const Fragment& c) {
  Fragment d{};
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%7,%8,%9,%10};"
      : "=d"(d.c[0]), "=d"(d.c[1]), "=d"(d.c[2]), "=d"(d.c[3])
      : "d"(a[0]), "d"(a[1]), "d"(b), "d"(c.c[0]), "d"(c.c[1]), "d"(c.c[2]), "d"(c.c[3]));
#elif __CUDA_ARCH__ >= 800
  KALTA_UNROLL for (int half = 0; half < 2; ++half) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%5};"
                 : "=d"(d.c[2 * half]), "=d"(d.c[2 * half + 1])
                 : "d"(a[half]), "d"(b), "d"(c.c[2 * half]), "d"(c.c[2 * half + 1]));
  }
#else
  __trap();
#endif
  return d;
}

/// Sums the pairs just before the block's first step. `first` is the warp's first column then.
KALTA_GPU_FN void start_fragments(u8* memory, const Launch* launch, const i32 (&row)[2], i32 first,
                                  i32 g, i32 k, Fragment (&sum)[STEP_GROUP]) {
  const Metric metric{launch->metric.window, 1, 0};
  const Side rows = side_at(memory, launch->rows);
  const Side columns = side_at(memory, launch->columns);
  const double level = column_level(metric, columns, min((i64)first, columns.size - 1));
  const i64 last_value = columns.size + metric.window - 2;
  double mean[STEP_GROUP];
  KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
    mean[u] = column_mean(metric, launch->precision, columns, first + g * STEP_GROUP + u, level);
    sum[u] = {};
  }
  for (i32 at = k; at - k < metric.window; at += 4) {
    double a[2];
    KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
      const i64 i = min((i64)row[half], rows.size - 1);
      a[half] = at < metric.window ? row_sample(metric, launch->precision, rows, i, at) : 0;
    }
    KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
      const double value = columns.value[min((i64)first + g * STEP_GROUP + u + at, last_value)];
      sum[u] =
          multiply_add(a, clamp_size(value - level, launch->precision.limit) - mean[u], sum[u]);
    }
  }
}

KALTA_GPU_FN void tensor_sweep_block(u8* memory, const Launch* launch, i64 group, i32 lane) {
  const i32* strips = nullptr;
  const Block block =
      item_block(memory, launch, launch->first_item + group, TENSOR_STRIPS, &strips);
  if (block.end_step <= block.first_step) return;
  const i32 g = lane % 32 / 4;
  const i32 k = lane % 4;
  const i32 warp_column = block.first_column + lane / 32 * TENSOR_WARP_WIDTH;
  const i32 own_column = warp_column + 2 * k * STEP_GROUP;
  const i32 strip[2] = {strips[g], strips[g + 8]};

  Fragment sum[STEP_GROUP];
  start_fragments(memory, launch,
                  {strip[0] + block.first_step - 1, strip[1] + block.first_step - 1},
                  warp_column + block.first_step - 1, g, k, sum);

  // Lane k holds term k of each product:
  //   rows       p, q, -threshold, the last row's threshold
  //   columns    q, p, partner, the last column's partner
  const i32 pitch = 4 * (i32)launch->column_pitch;
  const auto column_term = [&](i32 u) {
    return k < 3 ? u * pitch + (k < 2 ? 1 - k : 2) : u > 0 ? (u - 1) * pitch + 2 : 7 * pitch - 2;
  };
  const double* demands = KALTA_AT(double, launch->column_operands) +
                          4 * ((warp_column + block.first_step) / STEP_GROUP) + 3;
  const double* columns = demands - 3 + 4 * g;
  const double2* rows[2];
  double2 row[2];
  double threshold[2] = {0, 0};
  KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
    rows[half] =
        KALTA_AT(double2, launch->row_operands) + 2 * (i64)(strip[half] + block.first_step) + k / 2;
    row[half] = *rows[half];
  }
  double demand = *demands;
  double column[STEP_GROUP];
  KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
    column[u] = columns[column_term(u)];
    KALTA_UNROLL for (i32 e = 0; e < 4; ++e) {
      if (is_excluded(launch->layout, strip[e / 2], own_column + e % 2 * STEP_GROUP + u)) {
        sum[u].c[e] = excluded_sum(launch->metric, launch->precision);
      }
    }
  }

  for (i32 step = block.first_step; step < block.end_step; step += STEP_GROUP) {
    columns += 4;
    KALTA_UNROLL for (i32 t = 0; t < STEP_GROUP; ++t) {
      const double next_column = columns[column_term(t)];
      double a[2];
      KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
        const double last = threshold[half];
        threshold[half] = joint_threshold<double, true>(row[half].x, row[half].y, demand);
        a[half] = k == 0 ? row[half].x : k == 1 ? row[half].y : k == 2 ? -threshold[half] : last;
        row[half] = rows[half][2 * (t + 1)];
      }
      demand = demands[t + 1 < STEP_GROUP ? (t + 1) * pitch : 4];
      i32 negative[4] = {-1, -1, -1, -1};
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        sum[u] = multiply_add(a, column[(t + u) % STEP_GROUP], sum[u]);
      }
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        KALTA_UNROLL for (i32 e = 0; e < 4; ++e) negative[e] &= __double2hiint(sum[u].c[e]);
      }
      const bool any = (negative[0] & negative[1] & negative[2] & negative[3]) >= 0;
      if (__builtin_expect(__any_sync(all_lanes, any), 0)) {
        const double upper = __shfl_sync(all_lanes, threshold[0], 4 * g + 2);
        const double lower = __shfl_sync(all_lanes, threshold[1], 4 * g + 2);
        double copy[4][STEP_GROUP];
        u32 flagged = 0;
        KALTA_UNROLL for (i32 e = 0; e < 4; ++e) {
          flagged |= (negative[e] >= 0 ? 1U : 0U) << e;
          KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) copy[e][u] = sum[u].c[e];
        }
        for (i32 e = 0; flagged != 0; flagged ^= 1U << e) {
          e = 31 - clz(flagged);
          report<double, true>(memory, launch, (e < 2 ? strip[0] : strip[1]) + step + t,
                               own_column + e % 2 * STEP_GROUP + step + t, copy[e],
                               e < 2 ? upper : lower);
        }
        __syncwarp();
      }
      column[t] = next_column;
    }
    demands += 4;
    KALTA_UNROLL for (i32 half = 0; half < 2; ++half) rows[half] += 2 * STEP_GROUP;
  }
}

}  // namespace kalta::kernels
