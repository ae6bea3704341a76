#pragma once

// The distance of one pair, summed from differences so that nothing cancels. Only these distances
// enter a profile. The order of the sums is fixed and nothing is fused, so every device and every
// vector width gives the same bits.

#include "kernels/join/side.h"

KALTA_BEGIN

enum { PARTIAL_SUMS = 8 };

KALTA_FN double add_partial_sums(const double* sum) {
  return ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
}

/// Adds up TERM(k) squared over a window, into the array `sum`.
#define KALTA_SUM_SQUARES(sum, window, TERM)                     \
  {                                                              \
    i64 at = 0;                                                  \
    for (; at + PARTIAL_SUMS <= (window); at += PARTIAL_SUMS) {  \
      KALTA_VECTOR_LOOP                                          \
      for (i32 lane = 0; lane < PARTIAL_SUMS; ++lane) {          \
        const double term = TERM(at + lane);                     \
        (sum)[lane] += term * term;                              \
      }                                                          \
    }                                                            \
    for (; at < (window); ++at) (sum)[0] += TERM(at) * TERM(at); \
  }

// GCC makes one vector of the lanes only if it does not unroll them first.
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define KALTA_VECTOR_LOOP KALTA_UNROLL
#elif defined(__clang__)
#define KALTA_VECTOR_LOOP
#else
#define KALTA_VECTOR_LOOP _Pragma("GCC unroll 4")
#endif

KALTA_FN double normalised_distance(i32 window, struct Side a, i64 i, struct Side b, i64 j) {
  KALTA_GLOBAL const double* x = a.value + i;
  KALTA_GLOBAL const double* y = b.value + j;
  const double x_first = x[0];
  const double y_first = y[0];
  const double x_scale = 1 / a.norm[i];
  const double y_scale = 1 / b.norm[j];
  const double shift = a.mean[i] * x_scale - b.mean[j] * y_scale;
  double sum[PARTIAL_SUMS] = {0};
#define KALTA_TERM(k) (((x[k] - x_first) * x_scale - (y[k] - y_first) * y_scale) - shift)
  KALTA_SUM_SQUARES(sum, window, KALTA_TERM)
#undef KALTA_TERM
  // Equal windows can have statistics that differ in the last bit; they are at distance 0.
  const double square = add_partial_sums(sum);
  return square < 0x1p-92 ? 0.0 : sqrt(square);
}

KALTA_FN double scaled_square(i32 window, KALTA_GLOBAL const double* x,
                              KALTA_GLOBAL const double* y, double scale) {
  double sum[PARTIAL_SUMS] = {0};
#define KALTA_TERM(k) ((x[k] - y[k]) * scale)
  KALTA_SUM_SQUARES(sum, window, KALTA_TERM)
#undef KALTA_TERM
  return add_partial_sums(sum);
}

KALTA_FN double plain_distance(i32 window, struct Side a, i64 i, struct Side b, i64 j) {
  const double square = scaled_square(window, a.value + i, b.value + j, 1.0);
  if (square > 0x1p-800 && square < 0x1p900) return sqrt(square);
  // The squares left float64's range, or all are 0.
  const double scale = square > 1 ? 0x1p-600 : 0x1p600;
  return sqrt(scaled_square(window, a.value + i, b.value + j, scale)) / scale;
}

KALTA_FN double measure(struct Metric metric, struct Side a, i64 i, struct Side b, i64 j) {
  return metric.normalize ? normalised_distance(metric.window, a, i, b, j)
                          : plain_distance(metric.window, a, i, b, j);
}

KALTA_END
