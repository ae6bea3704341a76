// The distance kernels, written once for a Pack: the values of as many lanes as one thread holds.
// That is a double on a GPU and a vector on a CPU. A back end includes job.h, then defines
//
//   Pack, with + - *     pack_size, strip_height     pack_of, pack_load, pack_store
//   pack_min, pack_max, pack_abs, pack_fma           pack_if_less(a, b, yes, no)
//
// and includes this file in the same scope, once for each kind of Pack that it has.

#include "kernels/distances/correlation.h"
#include "kernels/distances/dtw.h"

/// Writes a sum over the points for each of pointwise_rows rows, which share each load of the
/// panel.
KALTA_FN void sum_over_points(Work work, int comparison) {
  KALTA_GLOBAL const double* rows[pointwise_rows];
  Pack sums[pointwise_rows];
  KALTA_UNROLL
  for (int r = 0; r < pointwise_rows; ++r) {
    rows[r] = row_points(work, min(work.row + r, work.launch.rows - 1));
    sums[r] = pack_of(0);
  }
  for (i64 j = 0; j < work.extent.longest; ++j) {
    const Pack point = pack_load(work.panel + (1 + j) * work.width);
    KALTA_UNROLL
    for (int r = 0; r < pointwise_rows; ++r) {
      const Pack gap = point - pack_of(rows[r][j]);
      if (comparison == compare_squares) {
        sums[r] = pack_fma(gap, gap, sums[r]);
      } else if (comparison == compare_magnitudes) {
        sums[r] = sums[r] + pack_abs(gap);
      } else {
        sums[r] = pack_if_less(pack_of(0), pack_abs(gap), sums[r] + pack_of(1), sums[r]);
      }
    }
  }
  KALTA_UNROLL
  for (int r = 0; r < pointwise_rows; ++r) pack_store(work.out + r * work.width, sums[r]);
}

KALTA_FN void compare_unit(Work work, int comparison) {
  if (comparison == compare_dtw_squared || comparison == compare_dtw_absolute) {
    warp_in_time(work, comparison == compare_dtw_absolute, false);
  } else if (comparison == compare_dtw_channels_squared ||
             comparison == compare_dtw_channels_absolute) {
    warp_in_time(work, comparison == compare_dtw_channels_absolute, true);
  } else if (comparison == compare_correlation_peak) {
    find_correlation_peak(work);
  } else {
    sum_over_points(work, comparison);
  }
}
