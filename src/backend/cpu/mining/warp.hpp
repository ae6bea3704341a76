#pragma once

// Dynamic time warping of one query against many windows, a window to each vector lane.

#include <cstdint>
#include <span>

#include "core/monitor.hpp"
#include "kernels/profile/side.h"

namespace kalta::cpu {

/// The most windows that a kernel takes at once.
inline constexpr std::int64_t warp_lanes = 32;

/// A window's values are compared as (value - origin) * scale - shift.
struct Frame {
  double origin = 0;
  double scale = 1;
  double shift = 0;
};

inline Frame frame_of(const kernels::Metric& metric, const kernels::Side& side, std::int64_t i) {
  if (!metric.normalize) return {};
  const double scale = side.grade[i] >= kernels::GRADE_CONSTANT ? 0 : 1 / side.norm[i];
  return {side.value[i], scale, side.mean[i] * scale};
}

/// Values, and the least and greatest within the band of each.
struct Enveloped {
  const double* value;
  const double* lower;
  const double* upper;
};

struct WarpQuery {
  kernels::Metric metric;
  std::int64_t band;
  /// In its frame.
  Enveloped shape;
};

/// The greater of LB_Keogh in its two directions, for the windows from `first` on; infinity for a
/// gap. `points` begins with the first of them, and runs `warp_lanes` past the last one's end.
void bound_warps(const WarpQuery& query, const kernels::Side& side, std::int64_t first,
                 const Enveloped& points, std::span<double> bounds);

/// Sets distances[start] for each of `starts`. One that exceeds `farthest` may be infinite instead.
void measure_warps(const WarpQuery& query, const kernels::Side& side,
                   std::span<const std::int64_t> starts, double farthest, double* distances,
                   detail::Monitor& monitor);

}  // namespace kalta::cpu
