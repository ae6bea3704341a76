#pragma once

// One window against many. A device may find such distances in its own way, so they are rounded to
// a grid on which all agree. Where a device's error leaves the grid point in doubt, it measures.

#include "kernels/join/channels.h"

KALTA_BEGIN

/// Adding it rounds a normalised distance to well within the tolerance.
KALTA_FN double grid_offset(struct Metric metric) {
  return metric.window <= (1 << 18) ? 0x1p22 : 0x1p19;
}

/// A plain distance keeps 30 bits.
KALTA_FN double on_grid(struct Metric metric, double distance) {
  if (metric.normalize) return (distance + grid_offset(metric)) - grid_offset(metric);
  return as_double((as_ulong(distance) + (1UL << 21)) >> 22 << 22);
}

/// How far a distance may move and still come to the same grid point.
KALTA_FN double grid_margin(struct Metric metric, double distance) {
  const double reach = metric.normalize ? grid_offset(metric) * 0x1p-53
                                        : as_double(as_ulong(distance) >> 52 << 52) * 0x1p-31;
  return reach - fabs(distance - on_grid(metric, distance));
}

/// For warping, a window's values are compared as (value - origin) * scale - shift.
struct Frame {
  double origin;
  double scale;
  double shift;
};

KALTA_FN struct Frame frame_of(struct Metric metric, struct Side side, i64 i) {
  struct Frame frame = {0, 1, 0};
  if (metric.normalize) {
    frame.origin = side.value[i];
    frame.scale = is_unwalked(side.grade[i]) ? 0 : 1 / side.norm[i];
    frame.shift = side.mean[i] * frame.scale;
  }
  return frame;
}

KALTA_FN double in_frame(struct Frame frame, double value) {
  return (value - frame.origin) * frame.scale - frame.shift;
}

/// A lower bound on a warped distance, from one on its square that rounding may have raised.
KALTA_FN double warp_bound(struct Metric metric, double square, u8 grade) {
  const double bound = sqrt(min(square, 0x1p900)) * (1 - 0x1p-26) - metric.normalize * 0x1p-40;
  return grade == GRADE_GAP ? (double)INFINITY : square > 0x1p-800 ? bound : 0;
}

/// Warping stops once its sum of squares is sure to pass this.
KALTA_FN double warp_cutoff(double farthest) {
  const double cutoff = max(farthest * farthest * (1 + 0x1p-26), 0x1p-800);
  return cutoff < 0x1p900 ? cutoff : (double)INFINITY;
}

/// Plain squares may leave float64's range. Such a window is warped again, at this scale.
KALTA_FN double warp_scale(struct Metric metric, double square) {
  return metric.normalize ? 1 : square < 0x1p-800 ? 0x1p600 : square > 0x1p900 ? 0x1p-600 : 1;
}

KALTA_FN double warped_distance(struct Metric metric, double square, double scale) {
  return metric.normalize && square < 0x1p-92 ? 0 : sqrt(square) / scale;
}

KALTA_END
