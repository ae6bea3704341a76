#pragma once

// Dynamic time warping of one query against many windows, a window to each vector lane.

#include <cstdint>
#include <span>

#include "backend/join/row_measurer.hpp"

namespace kalta::cpu {

/// The most windows that a kernel takes at once.
inline constexpr std::int64_t warp_lanes = 32;

using join::Enveloped;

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
                   std::span<const std::int64_t> starts, double farthest, double* distances);

}  // namespace kalta::cpu
