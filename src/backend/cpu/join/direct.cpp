#include "backend/cpu/join/direct.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/direct.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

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
  kernels::Walk walk = kernels::broken_walk();
  end = std::min(end, b.size - diagonal);
  for (std::int64_t i = std::max(begin, -diagonal); i < end; ++i) {
    const std::int64_t j = i + diagonal;
    if (std::max(a.grade[i], b.grade[j]) > kernels::GRADE_RESTART) {
      walk = kernels::broken_walk();
      continue;
    }
    walk = walk_to(walk, metric, a, i, b, j);
    const double limit = seeds.farthest(i) * walk.scale;
    if (seeds.farthest(i) <= close_enough || walk.square - walk.error >= limit * limit) continue;
    seeds.offer(i, tight_bound(walk, metric, a, i, b, j, close_enough), j);
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(measure_pair);
HWY_EXPORT(bound_pair);
HWY_EXPORT(seed_diagonal);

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
