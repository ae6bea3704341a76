// From a core to its features.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "backend/cpu/join/core_index.hpp"
#include "kernels/prelude.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/core_basis.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Parts = std::array<float, CoreBasis::most_parts>;
using Direction = std::array<double, CoreBasis::most_parts>;

HWY_INLINE void sum_parts(const CoreBasis& basis, const float* shape, Parts& sums) {
  const std::int64_t width = basis.part_width;
  const std::int64_t parts = basis.parts;
  if (width == 2) {
    for (std::int64_t part = 0; part < parts; ++part)
      sums[part] = shape[2 * part] + shape[2 * part + 1];
    return;
  }
  std::fill_n(sums.begin(), parts, 0.0F);
  for (std::int64_t k = 0; k < width; ++k) {
    for (std::int64_t part = 0; part < parts; ++part) sums[part] += shape[part * width + k];
  }
}

double dot(const Direction& a, const Direction& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<Parts> sampled_covariance(const CoreBasis& basis, const Cores& cores,
                                      std::span<const std::int32_t> starts) {
  const std::int64_t samples = std::min<std::int64_t>(768, std::ssize(starts));
  const std::int64_t stride = join::spreading_stride(std::ssize(starts));
  std::vector<Parts> covariance(basis.parts);
  std::vector<float> shape(cores.shape_size());
  for (std::int64_t s = 0; s < samples; ++s) {
    cores.write_shape(starts[s * stride % std::ssize(starts)], shape.data());
    Parts sums{};
    sum_parts(basis, shape.data(), sums);
    for (std::int64_t a = 0; a < basis.parts; ++a) {
      for (std::size_t b = 0; b < sums.size(); ++b) covariance[a][b] += sums[a] * sums[b];
    }
  }
  return covariance;
}

}  // namespace

void write_shape(const Cores& cores, std::int64_t start, float* shape) {
  const double* value = cores.value + start;
  const double first = value[0];
  const double mean = cores.mean[start];
  const double scale = 1 / cores.norm[start];
  for (std::int64_t k = 0; k < cores.length; ++k)
    shape[k] = static_cast<float>(((value[k] - first) - mean) * scale);
}

// A few rounds of subspace iteration, from cosines.
void fit_basis(CoreBasis& basis, const Cores& cores, std::span<const std::int32_t> starts) {
  const std::vector<Parts> covariance = sampled_covariance(basis, cores, starts);
  std::vector<Direction> directions(std::min<std::int64_t>(core_features, basis.parts) - 1);
  for (std::int64_t d = 0; d < std::ssize(directions); ++d) {
    for (std::int64_t part = 0; part < basis.parts; ++part) {
      directions[d][part] =
          std::cos(std::numbers::pi * static_cast<double>((d + 1) * (2 * part + 1)) /
                   static_cast<double>(2 * basis.parts));
    }
  }
  for (int round = 0; round < 3; ++round) {
    for (std::size_t d = 0; d < directions.size(); ++d) {
      // This much of itself keeps a direction that the sample lacks.
      Direction next = directions[d];
      for (double& weight : next) weight *= 1e-3 * static_cast<double>(basis.part_width);
      for (std::int64_t a = 0; a < basis.parts; ++a) {
        for (std::size_t b = 0; b < next.size(); ++b)
          next[b] += covariance[a][b] * directions[d][a];
      }
      // Twice, to take out what rounding left.
      for (std::size_t e = 0; e < 2 * d; ++e) {
        const double overlap = dot(next, directions[e % d]);
        for (std::size_t b = 0; b < next.size(); ++b) next[b] -= overlap * directions[e % d][b];
      }
      const double scale = 1 / std::sqrt(dot(next, next));
      for (std::size_t b = 0; b < next.size(); ++b) directions[d][b] = next[b] * scale;
    }
  }
  for (std::size_t d = 0; d < directions.size(); ++d) {
    for (std::int64_t part = 0; part < basis.parts; ++part)
      basis.weights[part * core_features + d] =
          static_cast<float>(directions[d][part] / std::sqrt(basis.part_width));
  }
}

CorePoint describe(const CoreBasis& basis, const float* shape) {
  const hn::CappedTag<float, 16> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  Parts sums;
  sum_parts(basis, shape, sums);
  decltype(hn::Zero(tag)) totals[core_features / lanes];
  KALTA_UNROLL for (auto& total : totals) total = hn::Zero(tag);
  for (std::int64_t part = 0; part < basis.parts; ++part) {
    const float* weights = &basis.weights[part * core_features];
    KALTA_UNROLL for (int v = 0; v < core_features / lanes; ++v) {
      totals[v] =
          hn::MulAdd(hn::Set(tag, sums[part]), hn::LoadU(tag, weights + v * lanes), totals[v]);
    }
  }
  auto energy = hn::Zero(tag);
  std::int32_t whole[core_features];
  KALTA_UNROLL for (int v = 0; v < core_features / lanes; ++v) {
    energy = hn::MulAdd(totals[v], totals[v], energy);
    hn::StoreU(hn::NearestInt(hn::Mul(totals[v], hn::Set(tag, feature_unit))),
               hn::RebindToSigned<decltype(tag)>(), whole + v * lanes);
  }
  // The hundredth keeps rounding from being magnified, and only brings two roots closer.
  whole[core_features - 1] = static_cast<std::int32_t>(
      std::lrint(feature_unit * std::sqrt(1.01 - hn::GetLane(hn::SumOfLanes(tag, energy)))));
  CorePoint point;
  for (int f = 0; f < core_features; ++f) point.feature[f] = static_cast<std::int16_t>(whole[f]);
  return point;
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(write_shape);
HWY_EXPORT(fit_basis);
HWY_EXPORT(describe);

void Cores::write_shape(std::int64_t start, float* shape) const {
  HWY_DYNAMIC_DISPATCH(write_shape)(*this, start, shape);
}

std::array<std::int32_t, stages> CorePoint::squares() const {
  std::array<std::int32_t, stages> sums{};
  for (std::size_t stage = 0; stage < stages; ++stage) {
    const std::int16_t* first = &feature[stage * stage_features];
    sums[stage] = std::inner_product(first, first + stage_features, first, 0);
  }
  return sums;
}

CoreBasis::CoreBasis(const Cores& cores, std::span<const std::int32_t> starts)
    : part_width(join::divide_up(cores.length, most_parts)),
      parts(cores.length / part_width),
      weights(parts * core_features) {
  HWY_DYNAMIC_DISPATCH(fit_basis)(*this, cores, starts);
}

CorePoint CoreBasis::describe(const float* shape) const {
  return HWY_DYNAMIC_DISPATCH(describe)(*this, shape);
}

}  // namespace kalta::cpu
#endif
