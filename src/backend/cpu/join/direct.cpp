#include "backend/cpu/join/direct.hpp"

#include <algorithm>
#include <atomic>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/direct.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/direct-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

using kernels::Metric;
using kernels::Side;

double measure_pair(const Metric& metric, const Side& a, std::int64_t i, const Side& b,
                    std::int64_t j) {
  return kernels::measure(metric, a, i, b, j);
}

/// It must be well inside the tolerance for ties with it to be passed over.
HWY_INLINE double tight_bound(kernels::Walk walk, const Metric& metric, const Side& a,
                              std::int64_t i, const Side& b, std::int64_t j, double close_enough) {
  const double tolerable = metric.normalize ? close_enough * close_enough : 1e-13 * walk.square;
  const bool is_tight =
      4 * walk.error * walk.error <= tolerable * walk.square ||
      (metric.normalize && 16 * (std::fabs(walk.square) + walk.error) <= tolerable);
  return is_tight ? std::sqrt(std::fabs(walk.square) + walk.error) / walk.scale
                  : HWY_NAMESPACE::measure_pair(metric, a, i, b, j);
}

double bound_pair(kernels::Walk& walk, const Metric& metric, const Side& a, std::int64_t i,
                  const Side& b, std::int64_t j, double close_enough) {
  walk = walk_to(walk, metric, a, i, b, j);
  return tight_bound(walk, metric, a, i, b, j, close_enough);
}

void seed_diagonal(Metric metric, Side a, Side b, std::int64_t diagonal, std::int64_t begin,
                   std::int64_t end, join::NeighborLists& seeds, double close_enough) {
  const auto offer = [&](std::int64_t i, kernels::Walk walk) __attribute__((always_inline)) {
    const double limit = seeds.farthest(i) * walk.scale;
    if (walk.square - walk.error >= limit * limit || seeds.farthest(i) <= close_enough) return;
    seeds.offer(i, tight_bound(walk, metric, a, i, b, i + diagonal, close_enough), i + diagonal);
  };
  metric.normalize ? walk_diagonal<true>(metric.window, a, b, diagonal, {begin, end}, offer)
                   : walk_diagonal<false>(metric.window, a, b, diagonal, {begin, end}, offer);
}

HWY_INLINE bool lower(float& place, float bound) {
  const std::atomic_ref shared(place);
  if (!(bound < shared.load(std::memory_order_relaxed))) return false;
  shared.store(bound, std::memory_order_relaxed);
  return true;
}

join::Range lower_bounds(const BoundedDiagonal& along, join::Range rows) {
  const std::int32_t window = along.metric.window;
  join::Range lowered{rows.end, rows.begin};
  const auto offer = [&](std::int64_t i, kernels::Walk walk) __attribute__((always_inline)) {
    const double distance = std::sqrt(std::fabs(walk.square) + walk.error) / walk.scale;
    const double error = measuring_error(along.metric) * (along.metric.normalize ? 1 : distance);
    const float bound = final_bound(along.metric, distance + error, along.close_enough);
    if (along.column_bounds != nullptr) lower(along.column_bounds[i + along.diagonal], bound);
    if (lower(along.row_bounds[i], bound)) lowered = {std::min(lowered.begin, i), i + 1};
  };
  along.metric.normalize
      ? walk_diagonal<true>(window, along.rows, along.columns, along.diagonal, rows, offer)
      : walk_diagonal<false>(window, along.rows, along.columns, along.diagonal, rows, offer);
  return lowered;
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(measure_pair);
HWY_EXPORT(bound_pair);
HWY_EXPORT(seed_diagonal);
HWY_EXPORT(lower_bounds);

join::Range lower_bounds(const BoundedDiagonal& diagonal, join::Range rows) {
  return HWY_DYNAMIC_DISPATCH(lower_bounds)(diagonal, rows);
}

double measure_pair(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                    const kernels::Side& b, std::int64_t j) {
  return HWY_DYNAMIC_DISPATCH(measure_pair)(metric, a, i, b, j);
}

double bound_pair(kernels::Walk& walk, const kernels::Metric& metric, const kernels::Side& a,
                  std::int64_t i, const kernels::Side& b, std::int64_t j, double close_enough) {
  return HWY_DYNAMIC_DISPATCH(bound_pair)(walk, metric, a, i, b, j, close_enough);
}

void seed_diagonal(const kernels::Metric& metric, const kernels::Side& a, const kernels::Side& b,
                   std::int64_t diagonal, std::int64_t begin, std::int64_t end,
                   join::NeighborLists& seeds, double close_enough) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(seed_diagonal);
  kernel(metric, a, b, diagonal, begin, end, seeds, close_enough);
}

}  // namespace kalta::cpu
#endif
