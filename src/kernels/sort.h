#pragma once

// Sorting finite values, and what is read from sorted ones.

#include "kernels/team.h"

KALTA_BEGIN

// Scratch is all float64. Integers travel in it as bits, so that no pointer changes its type.
KALTA_FN double boxed(i64 integer) { return as_double((u64)integer); }
KALTA_FN i64 unboxed(double box) { return (i64)as_ulong(box); }

#if defined(KALTA_HOST)
/// team_sort with the CPU's vector quicksort.
void sort_on_host(const double* values, i64 size, double* sorted, double* order);
#endif

KALTA_FN void order_pair(KALTA_GLOBAL double* sorted, KALTA_GLOBAL double* order, i64 i, i64 j) {
  const double a = sorted[i];
  const double b = sorted[j];
  if (a <= b) return;
  sorted[i] = b;
  sorted[j] = a;
  if (order == 0) return;
  const double index = order[i];
  order[i] = order[j];
  order[j] = index;
}

/// Writes the values in rising order and, unless `order` is null, the boxed index of each.
KALTA_FN void team_sort(Team team, KALTA_GLOBAL const double* values, i64 size,
                        KALTA_GLOBAL double* sorted, KALTA_GLOBAL double* order) {
#if defined(KALTA_HOST)
  static_cast<void>(team);
  sort_on_host(values, size, sorted, order);
#else
  KALTA_FOR_LANES(team, i, size) {
    sorted[i] = values[i];
    if (order != 0) order[i] = boxed(i);
  }
  team_barrier();
  // A bitonic network in which every comparison points the same way, so that the places past the
  // end act as infinities that never move.
  for (i64 run = 1; run < size; run *= 2) {
    for (i64 gap = run; gap > 0; gap /= 2) {
      for (i64 pair = team.lane;; pair += team.size) {
        const i64 i = 2 * pair - (pair & (gap - 1));
        if (i >= size) break;
        const i64 j = i ^ (gap == run ? 2 * run - 1 : gap);
        if (j < size) order_pair(sorted, order, i, j);
      }
      team_barrier();
    }
  }
#endif
}

/// How many of the sorted values are below `limit` or, if `or_equal`, not above it.
KALTA_FN i64 rank_of(KALTA_GLOBAL const double* sorted, i64 size, double limit, bool or_equal) {
  i64 low = 0;
  i64 high = size;
  while (low < high) {
    const i64 middle = (low + high) / 2;
    if (or_equal ? sorted[middle] <= limit : sorted[middle] < limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Measured from the nearer end, so that it is exact at both.
KALTA_FN double between(double a, double b, double share) {
  return share < 0.5 ? a + (b - a) * share : b - (b - a) * (1 - share);
}

KALTA_FN double quantile_of(KALTA_GLOBAL const double* sorted, i64 size, double q) {
  const double position = q * (double)(size - 1);
  const i64 below = (i64)position;
  return between(sorted[below], sorted[min(below + 1, size - 1)], position - (double)below);
}

/// One lane's work. It reorders the values.
KALTA_FN double median_in_place(KALTA_GLOBAL double* values, i64 size) {
  const i64 middle = size / 2;
  for (i64 low = 0, high = size - 1; low < high;) {
    const double pivot = values[middle];
    i64 i = low;
    i64 j = high;
    while (i <= j) {
      while (values[i] < pivot) ++i;
      while (pivot < values[j]) --j;
      if (i > j) break;
      const double moved = values[i];
      values[i++] = values[j];
      values[j--] = moved;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
  if (size % 2 == 1) return values[middle];
  double before = values[0];
  for (i64 i = 1; i < middle; ++i) before = max(before, values[i]);
  return (before + values[middle]) / 2;
}

KALTA_END
