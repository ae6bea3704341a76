#include "backend/cpu/mining/warp.hpp"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/mining/warp.cpp"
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
/// Sums of squares are sound between these.
constexpr double least_square = 0x1p-800;
constexpr double greatest_square = 0x1p900;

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
  Table(const WarpQuery& query, detail::Monitor& monitor)
      : query_(query),
        monitor_(monitor),
        window_(query.metric.window),
        values_(window_),
        still_to_come_(window_),
        row_(window_ + 1) {}

  void load(const kernels::Side& side, std::span<const std::int64_t> starts) {
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::int64_t start = starts[std::min(lane, starts.size() - 1)];
      const Frame frame = frame_of(query_.metric, side, start);
      for (std::int64_t k = 0; k < window_; ++k) {
        values_[k].lane[lane] = (side.value[start + k] - frame.origin) * frame.scale - frame.shift;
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

  /// The least sums of squares, of differences times `scale`, or nothing if all exceed `ceiling`.
  const Lanes* fill(double scale, double ceiling) {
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
          const Vector gap = hn::Mul(hn::Sub(value[v], own), hn::Set(tag, scale));
          left[v] = hn::MulAdd(gap, gap, hn::Min(hn::Min(above, corner[v]), left[v]));
          cells[j].set(v, left[v]);
          corner[v] = above;
          least[v] = hn::Min(least[v], left[v]);
        }
      }
      Vector best = none;
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        best = hn::Min(best, hn::Add(least[v], still_to_come_[i].get(v)));
      }
      if (hn::AllTrue(tag, hn::Gt(best, hn::Set(tag, ceiling)))) return nullptr;
      if (i % 1024 == 1023) monitor_.poll();
    }
    return &row_.back();
  }

 private:
  const WarpQuery& query_;
  detail::Monitor& monitor_;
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
      const Frame frame = frame_of(query.metric, side, first + begin + lane);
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
      // Lowered by more than rounding can have raised it.
      const double square = std::min(squares.lane[lane], greatest_square);
      const double bound = std::sqrt(square) * (1 - 0x1p-26) - query.metric.normalize * 0x1p-40;
      bounds[begin + lane] = side.grade[first + begin + lane] == kernels::GRADE_GAP ? infinity
                             : square > least_square                                ? bound
                                                                                    : 0;
    }
  }
}

void measure_warps(const WarpQuery& query, const kernels::Side& side,
                   std::span<const std::int64_t> starts, double farthest, double* distances,
                   detail::Monitor& monitor) {
  Table table(query, monitor);
  const double ceiling = std::max(farthest * farthest * (1 + 0x1p-26), least_square);
  for (std::size_t first = 0; first < starts.size(); first += width) {
    const auto group = starts.subspan(first, std::min<std::size_t>(width, starts.size() - first));
    table.load(side, group);
    const Lanes* filled = table.fill(1, ceiling < greatest_square ? ceiling : infinity);
    if (filled == nullptr) continue;
    const Lanes squares = *filled;
    // Plain squares may leave float64's range; those windows are measured again at another scale.
    for (const double scale : {1.0, 0x1p600, 0x1p-600}) {
      const Lanes* scaled = scale == 1 ? &squares : nullptr;
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        const double square = squares.lane[lane];
        const double needed = query.metric.normalize     ? 1
                              : square < least_square    ? 0x1p600
                              : square > greatest_square ? 0x1p-600
                                                         : 1;
        if (needed != scale) continue;
        if (scaled == nullptr) scaled = table.fill(scale, infinity);
        const bool is_rounding = query.metric.normalize && square < 0x1p-92;
        distances[group[lane]] = is_rounding ? 0 : std::sqrt(scaled->lane[lane]) / scale;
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
                   std::span<const std::int64_t> starts, double farthest, double* distances,
                   detail::Monitor& monitor) {
  HWY_DYNAMIC_DISPATCH(measure_warps)(query, side, starts, farthest, distances, monitor);
}

}  // namespace kalta::cpu
#endif
