#include "backend/cpu/join/warp.hpp"

#include <algorithm>
#include <vector>

#include "kernels/join/rows.h"
#include "runtime/stop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/warp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr int lanes = hn::MaxLanes(Tag{});
/// Enough independent cells to hide the latency of one.
constexpr int vectors = 4;
constexpr int width = vectors * lanes;
constexpr double infinity = HUGE_VAL;

HWY_INLINE Vector add_excess(Vector value, Vector lower, Vector upper, Vector sum) {
  const Vector excess = hn::Sub(value, hn::Min(hn::Max(value, lower), upper));
  return hn::MulAdd(excess, excess, sum);
}

struct alignas(64) Lanes {
  double lane[width];

  [[nodiscard]] HWY_INLINE Vector get(int v) const { return hn::Load(Tag{}, lane + v * lanes); }
  HWY_INLINE void set(int v, Vector values) { hn::Store(values, Tag{}, lane + v * lanes); }
};

/// A row of the table for each value of the windows, and a column for each value of the query.
class Table {
 public:
  Table(const WarpQuery& query)
      : query_(query),
        window_(query.metric.window),
        values_(window_),
        still_to_come_(window_),
        row_(window_ + 1) {}

  void load(const kernels::Side& side, std::span<const std::int64_t> starts) {
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::int64_t start = starts[std::min(lane, starts.size() - 1)];
      const kernels::Frame frame = frame_of(query_.metric, side, start);
      for (std::int64_t k = 0; k < window_; ++k) {
        values_[k].lane[lane] = in_frame(frame, side.value[start + k]);
      }
    }
    const Tag tag;
    for (int v = 0; v < vectors; ++v) {
      Vector sum = hn::Zero(tag);
      for (std::int64_t k = window_ - 1; k >= 0; --k) {
        still_to_come_[k].set(v, sum);
        sum = add_excess(values_[k].get(v), hn::Set(tag, query_.shape.lower[k]),
                         hn::Set(tag, query_.shape.upper[k]), sum);
      }
    }
  }

  /// The least sums of squares, of differences times `scale`, or nothing if all exceed `cutoff`.
  /// Nothing is fused, so that every device has the same bits.
  template <bool IsScaled>
  const Lanes* fill(double scale, double cutoff) {
    const Tag tag;
    const Vector none = hn::Set(tag, infinity);
    for (Lanes& cell : row_) std::ranges::fill(cell.lane, infinity);
    for (std::int64_t i = 0; i < window_; ++i) {
      const std::int64_t first = std::max<std::int64_t>(i - query_.band, 0);
      const std::int64_t last = std::min(i + query_.band, window_ - 1);
      Vector value[vectors], left[vectors], corner[vectors], least[vectors];
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        value[v] = values_[i].get(v);
        left[v] = least[v] = none;
        corner[v] = i == 0 ? hn::Zero(tag) : row_[first].get(v);
      }
      Lanes* const cells = row_.data() + 1;
      const double* const shape = query_.shape.value;
      for (std::int64_t j = first; j <= last; ++j) {
        const Vector own = hn::Set(tag, shape[j]);
        KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
          const Vector above = cells[j].get(v);
          const Vector gap = IsScaled ? hn::Mul(hn::Sub(value[v], own), hn::Set(tag, scale))
                                      : hn::Sub(value[v], own);
          left[v] = hn::Add(hn::Mul(gap, gap), hn::Min(hn::Min(above, corner[v]), left[v]));
          cells[j].set(v, left[v]);
          corner[v] = above;
          least[v] = hn::Min(least[v], left[v]);
        }
      }
      Vector best = none;
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        best = hn::Min(best, hn::Add(least[v], still_to_come_[i].get(v)));
      }
      if (hn::AllTrue(tag, hn::Gt(best, hn::Set(tag, cutoff)))) return nullptr;
      if (i % 128 == 127 && query_.band > 64) runtime::poll();
    }
    return &row_.back();
  }

 private:
  const WarpQuery& query_;
  std::int64_t window_;
  std::vector<Lanes> values_;
  /// A lower bound on what the rows after each will add.
  std::vector<Lanes> still_to_come_;
  /// Column j is element j + 1.
  std::vector<Lanes> row_;
};

}  // namespace

void bound_warps(const WarpQuery& query, const kernels::Side& side, std::int64_t first,
                 const Enveloped& points, std::span<double> bounds) {
  const Tag tag;
  const Enveloped& shape = query.shape;
  for (std::int64_t begin = 0; begin < std::ssize(bounds); begin += width) {
    const std::int64_t count = std::min<std::int64_t>(width, std::ssize(bounds) - begin);
    Lanes origins{}, scales{}, shifts{};
    for (std::int64_t lane = 0; lane < count; ++lane) {
      const kernels::Frame frame = frame_of(query.metric, side, first + begin + lane);
      origins.lane[lane] = frame.origin;
      scales.lane[lane] = frame.scale;
      shifts.lane[lane] = frame.shift;
    }
    Vector forwards[vectors], backwards[vectors];
    KALTA_UNROLL for (int v = 0; v < vectors; ++v) forwards[v] = backwards[v] = hn::Zero(tag);
    for (std::int64_t k = 0; k < query.metric.window; ++k) {
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        const std::int64_t at = begin + k + v * lanes;
        const Vector origin = origins.get(v), scale = scales.get(v), shift = shifts.get(v);
        const Vector value = hn::Sub(hn::LoadU(tag, points.value + at), origin);
        const Vector lower = hn::Sub(hn::LoadU(tag, points.lower + at), origin);
        const Vector upper = hn::Sub(hn::LoadU(tag, points.upper + at), origin);
        forwards[v] = add_excess(hn::MulSub(value, scale, shift), hn::Set(tag, shape.lower[k]),
                                 hn::Set(tag, shape.upper[k]), forwards[v]);
        backwards[v] = add_excess(hn::Set(tag, shape.value[k]), hn::MulSub(lower, scale, shift),
                                  hn::MulSub(upper, scale, shift), backwards[v]);
      }
    }
    Lanes squares;
    KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
      squares.set(v, hn::Max(forwards[v], backwards[v]));
    }
    for (std::int64_t lane = 0; lane < count; ++lane) {
      bounds[begin + lane] =
          warp_bound(query.metric, squares.lane[lane], side.grade[first + begin + lane]);
    }
  }
}

void measure_warps(const WarpQuery& query, const kernels::Side& side,
                   std::span<const std::int64_t> starts, double farthest, double* distances) {
  Table table(query);
  for (std::size_t first = 0; first < starts.size(); first += width) {
    const auto group = starts.subspan(first, std::min<std::size_t>(width, starts.size() - first));
    table.load(side, group);
    const Lanes* filled = table.fill<false>(1, kernels::warp_cutoff(farthest));
    if (filled == nullptr) continue;
    const Lanes squares = *filled;
    for (const double scale : {1.0, 0x1p600, 0x1p-600}) {
      const Lanes* scaled = scale == 1 ? &squares : nullptr;
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        if (warp_scale(query.metric, squares.lane[lane]) != scale) continue;
        if (scaled == nullptr) scaled = table.fill<true>(scale, infinity);
        distances[group[lane]] = warped_distance(query.metric, scaled->lane[lane], scale);
      }
    }
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(bound_warps);
HWY_EXPORT(measure_warps);

void bound_warps(const WarpQuery& query, const kernels::Side& side, std::int64_t first,
                 const Enveloped& points, std::span<double> bounds) {
  HWY_DYNAMIC_DISPATCH(bound_warps)(query, side, first, points, bounds);
}

void measure_warps(const WarpQuery& query, const kernels::Side& side,
                   std::span<const std::int64_t> starts, double farthest, double* distances) {
  HWY_DYNAMIC_DISPATCH(measure_warps)(query, side, starts, farthest, distances);
}

}  // namespace kalta::cpu
#endif
