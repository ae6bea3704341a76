#pragma once

// The normalised float64 sweep on tensor cores. A warp holds 16 strips by 64 columns, and a step is
// one 16x8x4 product for each 8 columns. Its four terms are the two of the recurrence, minus this
// step's row threshold, plus the last step's; so the accumulator holds sum - threshold and only its
// sign is read. If columns are tested, a second product exchanges that threshold for the column's.
// (Pooling the two tests, as gpu_pool.h does, is too loose over a warp's 64 columns.)
//
// Tile u holds columns u, u + 8, u + 16 and so on, so at the next step it reads what tile u + 1
// read.

#include "kernels/join/gpu_operands.h"

namespace kalta::kernels {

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

KALTA_GPU_FN double flip_sign(double x, u32 sign) {
  return __hiloint2double(__double2hiint(x) ^ sign, __double2loint(x));
}

/// Sums the pairs just before the block's first step. `first` is the warp's first column then.
KALTA_GPU_FN void start_fragments(u8* memory, const Launch* launch, const i32 (&row)[2], i32 first,
                                  i32 g, i32 k, Fragment (&sum)[STEP_GROUP]) {
  const Metric metric{launch->metric.window, 1, 0};
  const Side rows = side_at(memory, launch->rows);
  const Side columns = side_at(memory, launch->columns);
  const double level = column_level(metric, columns, min((i64)first, columns.size - 1));
  const i64 last_value = columns.size + metric.window - 2;
  const i64 own_first = (i64)first + g * STEP_GROUP;
  const auto sample = [&](i32 at) {
    return clamp_size(columns.value[min(own_first + at, last_value)] - level,
                      launch->precision.limit);
  };
  double mean[STEP_GROUP];
  double column[STEP_GROUP];
  KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
    mean[u] = column_mean(metric, launch->precision, columns, own_first + u, level);
    column[u] = sample(k + u);
    sum[u] = {};
  }
  for (i32 at = k; at - k < metric.window; at += 4) {
    double a[2];
    KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
      const i64 i = min((i64)row[half], rows.size - 1);
      a[half] = at < metric.window ? row_sample(metric, launch->precision, rows, i, at) : 0;
    }
    KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
      sum[u] = multiply_add(a, column[u] - mean[u], sum[u]);
      column[u] = u < 4 ? column[u + 4] : sample(at + 4 + u);
    }
  }
}

template <bool TestsColumns>
KALTA_GPU_FN void tensor_sweep_block(u8* memory, const Launch* launch, i64 group, i32 lane) {
  const i32* strips = nullptr;
  const Block block =
      item_block(memory, launch, launch->first_item + group, TENSOR_STRIPS, &strips);
  if (block.end_step <= block.first_step) return;
  const i32 g = lane % 32 / 4;
  const i32 k = lane % 4;
  const i32 warp_column = block.first_column + lane / 32 * 8 * STEP_GROUP;
  const i32 own_column = warp_column + 2 * k * STEP_GROUP;
  const i32 strip[2] = {strips[g], strips[g + 8]};

  Fragment sum[STEP_GROUP];
  start_fragments(memory, launch,
                  {strip[0] + block.first_step - 1, strip[1] + block.first_step - 1},
                  warp_column + block.first_step - 1, g, k, sum);

  // This lane's term of each product, as a place relative to an operand's p.
  //              rows                                columns
  //   step       p, q, -own, the last row's own      q, p, partner, the last column's partner
  //   exchange   0, 0, own, -partner                 q, p, partner, own
  const i32 pitch = 4 * (i32)launch->column_pitch;
  const i32 row_term = k < 2 ? k : k == 2 ? 3 : -1;
  const i32 row_exchange = k == 2 ? 3 : 2;
  const i32 column_exchange = k < 2 ? 1 - k : k;
  const auto column_term = [&](i32 u) {
    return k < 3 ? u * pitch + column_exchange : u > 0 ? (u - 1) * pitch + 2 : 7 * pitch - 2;
  };
  const u32 term_sign = k == 2 ? 1U << 31 : 0;
  const u32 exchange_sign = k == 3 ? 1U << 31 : 0;

  const double* columns = KALTA_AT(double, launch->column_operands) +
                          4 * ((warp_column + block.first_step) / STEP_GROUP + g);
  const double* rows[2];
  double term[2];
  double exchange[2];
  double undo[2];
  KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
    rows[half] = KALTA_AT(double, launch->row_operands) + 4 * (i64)(strip[half] + block.first_step);
    term[half] = rows[half][row_term];
    exchange[half] = rows[half][row_exchange];
    undo[half] = k == 3 ? -term[half] : 0;
  }
  double step_column[STEP_GROUP];
  double exchange_column[STEP_GROUP];
  KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
    step_column[u] = columns[column_term(u)];
    exchange_column[u] = columns[u * pitch + column_exchange];
    sum[u] = multiply_add(undo, step_column[u], sum[u]);
    KALTA_UNROLL for (i32 e = 0; e < 4; ++e) {
      if (is_left_out(launch, strip[e / 2], own_column + e % 2 * STEP_GROUP, u)) {
        sum[u].c[e] = excluded_sum(launch->metric, launch->precision);
      }
    }
  }

  for (i32 step = block.first_step; step < block.end_step; step += STEP_GROUP) {
    columns += 4;
    KALTA_UNROLL for (i32 t = 0; t < STEP_GROUP; ++t) {
      const double next_step_column = columns[column_term(t)];
      const double next_exchange_column = columns[t * pitch + column_exchange];
      double a[2];
      double b[2];
      KALTA_UNROLL for (i32 half = 0; half < 2; ++half) {
        a[half] = flip_sign(term[half], term_sign);
        b[half] = k < 2 ? 0 : flip_sign(exchange[half], exchange_sign);
        term[half] = rows[half][4 * (t + 1) + row_term];
        exchange[half] = rows[half][4 * (t + 1) + row_exchange];
      }
      i32 negative[4] = {-1, -1, -1, -1};
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        sum[u] = multiply_add(a, step_column[(t + u) % STEP_GROUP], sum[u]);
      }
      KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) {
        const Fragment other =
            TestsColumns ? multiply_add(b, exchange_column[(t + u) % STEP_GROUP], sum[u]) : sum[u];
        KALTA_UNROLL for (i32 e = 0; e < 4; ++e) {
          negative[e] &= __double2hiint(sum[u].c[e]) & __double2hiint(other.c[e]);
        }
      }
      if (__builtin_expect((negative[0] & negative[1] & negative[2] & negative[3]) >= 0, 0)) {
        double copy[4][STEP_GROUP];
        u32 flagged = 0;
        KALTA_UNROLL for (i32 e = 0; e < 4; ++e) {
          flagged |= (negative[e] >= 0 ? 1U : 0U) << e;
          KALTA_UNROLL for (i32 u = 0; u < STEP_GROUP; ++u) copy[e][u] = sum[u].c[e];
        }
        for (i32 e = 0; flagged != 0; flagged ^= 1U << e) {
          e = 31 - clz(flagged);
          report<double, true>(memory, launch, (e < 2 ? strip[0] : strip[1]) + step + t,
                               own_column + e % 2 * STEP_GROUP + step + t, copy[e]);
        }
      }
      __syncwarp();
      step_column[t] = next_step_column;
      exchange_column[t] = next_exchange_column;
    }
    KALTA_UNROLL for (i32 half = 0; half < 2; ++half) rows[half] += 4 * STEP_GROUP;
  }
}

}  // namespace kalta::kernels
