#include "backend/cpu/join/correlate.hpp"

#include <algorithm>

#include "kernels/join/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/correlate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Terms that lie a vector apart read the same values, so each load serves `terms` sums.
void sliding_dots(std::span<const double> shape, const double* values, std::span<double> dots) {
  const hn::CappedTag<double, 8> tag;
  using Vector = decltype(hn::Zero(tag));
  constexpr int lanes = hn::MaxLanes(tag);
  constexpr int sums = 8;
  constexpr int terms = 4;
  for (std::size_t first = 0; first < dots.size(); first += sums * lanes) {
    Vector sum[sums];
    KALTA_UNROLL for (Vector& one : sum) one = hn::Zero(tag);
    for (std::size_t group = 0; group < shape.size(); group += terms * lanes) {
      for (std::size_t k = group; k < group + lanes; ++k) {
        Vector weight[terms];
        KALTA_UNROLL for (int t = 0; t < terms; ++t) weight[t] = hn::Set(tag, shape[k + t * lanes]);
        KALTA_UNROLL for (int v = 0; v < sums + terms - 1; ++v) {
          const Vector value = hn::LoadU(tag, values + first + k + v * lanes);
          KALTA_UNROLL for (int t = 0; t < terms; ++t) {
            if (v >= t && v - t < sums) sum[v - t] = hn::MulAdd(weight[t], value, sum[v - t]);
          }
        }
      }
    }
    double block[sums * lanes];
    KALTA_UNROLL for (int v = 0; v < sums; ++v) hn::StoreU(sum[v], tag, block + v * lanes);
    std::copy_n(block, std::min(std::size(block), dots.size() - first), &dots[first]);
  }
}

// Each test is written so that an overflow, which ends in NaN, fails it.
template <bool Rounds>
HWY_INLINE void convert_dots(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                             const kernels::Side& b, std::int64_t first, DotError error,
                             std::span<double> dots) {
  constexpr double tolerance = 2e-7;
  const double* HWY_RESTRICT value = b.value + first;
  const double* HWY_RESTRICT mean = b.mean + first;
  const double* HWY_RESTRICT norm = b.norm + first;
  double* HWY_RESTRICT out = dots.data();
  const double window = metric.window;
  const double root = std::sqrt(window);
  const double rounding = 0x1p-49 * root;
  const auto dot_error = [&](std::size_t j) {
    const double offset = std::fabs((value[j] - error.level) + mean[j]);
    return error.relative * (norm[j] + root * offset) + error.absolute;
  };
  if (metric.normalize) {
    const kernels::Metric normalised{metric.window, 1, 0};
    for (std::size_t j = 0; j < dots.size(); ++j) {
      const double scale = 2 / norm[j];
      const double distance = std::sqrt(2 - out[j] * scale);
      const double allowed = Rounds ? grid_margin(normalised, distance) : tolerance / root;
      const bool is_tight = dot_error(j) * scale + rounding < allowed * distance;
      out[j] =
          (is_tight & (distance < 3)) ? (Rounds ? on_grid(normalised, distance) : distance) : NAN;
    }
    return;
  }
  const double own_first = a.value[i];
  const double own_mean = a.mean[i];
  const double own_norm = a.norm[i];
  for (std::size_t j = 0; j < dots.size(); ++j) {
    const double apart = (own_first - value[j]) + (own_mean - mean[j]);
    const double size = own_norm * own_norm + norm[j] * norm[j] + window * apart * apart;
    const double square = size - 2 * own_norm * out[j];
    const double distance = std::sqrt(square);
    const double allowed =
        Rounds ? kernels::grid_margin({}, distance) * distance : tolerance * square;
    const bool is_tight = 2 * own_norm * dot_error(j) + rounding * size < allowed;
    out[j] = (is_tight & (square > 0x1p-800) & (square < 0x1p900))
                 ? (Rounds ? kernels::on_grid({}, distance) : distance)
                 : NAN;
  }
}

void dots_to_distances(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                       const kernels::Side& b, std::int64_t first, DotError error,
                       Rounding rounding, std::span<double> dots) {
  rounding == Rounding::none ? convert_dots<false>(metric, a, i, b, first, error, dots)
                             : convert_dots<true>(metric, a, i, b, first, error, dots);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(sliding_dots);
HWY_EXPORT(dots_to_distances);

void sliding_dots(std::span<const double> shape, const double* values, std::span<double> dots) {
  HWY_DYNAMIC_DISPATCH(sliding_dots)(shape, values, dots);
}

void dots_to_distances(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                       const kernels::Side& b, std::int64_t first, const DotError& error,
                       Rounding rounding, std::span<double> dots) {
  HWY_DYNAMIC_DISPATCH(dots_to_distances)(metric, a, i, b, first, error, rounding, dots);
}

}  // namespace kalta::cpu
#endif
