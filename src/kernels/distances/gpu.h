#pragma once

// The distance kernels as CUDA and OpenCL run them. OpenCL on a CPU sets KALTA_VECTOR_PACK.

#include "kernels/distances/job.h"

KALTA_BEGIN

#if defined(KALTA_VECTOR_PACK)
typedef double8 Pack;
enum { pack_size = 8 };
KALTA_FN Pack pack_load(KALTA_GLOBAL const double* from) { return *(KALTA_GLOBAL const Pack*)from; }
KALTA_FN void pack_store(KALTA_GLOBAL double* to, Pack value) { *(KALTA_GLOBAL Pack*)to = value; }
#else
typedef double Pack;
enum { pack_size = 1 };
KALTA_FN Pack pack_load(KALTA_GLOBAL const double* from) { return *from; }
KALTA_FN void pack_store(KALTA_GLOBAL double* to, Pack value) { *to = value; }
#endif

/// On an H100, strips of 16 and 24 rows cost more in registers than they save in memory traffic.
enum { strip_height = tallest_strip };

KALTA_FN Pack pack_of(double value) { return (Pack)value; }
KALTA_FN Pack pack_if_less(Pack a, Pack b, Pack yes, Pack no) { return a < b ? yes : no; }
KALTA_FN Pack pack_min(Pack a, Pack b) { return a < b ? a : b; }
KALTA_FN Pack pack_max(Pack a, Pack b) { return a > b ? a : b; }
KALTA_FN Pack pack_abs(Pack a) { return fabs(a); }
KALTA_FN Pack pack_fma(Pack a, Pack b, Pack c) { return fma(a, b, c); }

#include "kernels/distances/compare.h"

// The buffers, in the order of distances::Slot.
#define KALTA_COMPARISON_PARAMETERS                                                          \
  PairLaunch launch, KALTA_GLOBAL const Unit *units, KALTA_GLOBAL const Extent *row_extents, \
      KALTA_GLOBAL const double *rows, KALTA_GLOBAL const Extent *panel_extents,             \
      KALTA_GLOBAL const double *panels, KALTA_GLOBAL const double *twiddles,                \
      KALTA_GLOBAL double *scratch, KALTA_GLOBAL double *out
#define KALTA_COMPARISON_ARGUMENTS \
  launch, units, row_extents, rows, panel_extents, panels, twiddles, scratch, out

KALTA_FN void compare_on_thread(i64 thread, int comparison, KALTA_COMPARISON_PARAMETERS) {
  const i64 index = thread * pack_size / launch.width;
  const i64 lane = thread * pack_size % launch.width;
  if (index >= launch.units) return;
  const Unit unit = units[index];
  const Extent extent = panel_extents[unit.panel];
  const Work work = {launch,
                     launch.width,
                     unit.row,
                     row_extents,
                     rows,
                     extent,
                     panels + extent.start + lane,
                     twiddles,
                     scratch + index * launch.scratch * launch.width + lane,
                     out + index * launch.outputs * launch.width + lane};
  compare_unit(work, comparison);
}

KALTA_END
