#include "backend/cpu/profile/walk.hpp"

#include <algorithm>
#include <bit>

#include "backend/cpu/profile/direct.hpp"
#include "core/array.hpp"
#include "kernels/profile/walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/profile/walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

/// Walks adjacent diagonals side by side, so that the compiler makes vectors of their steps. Only a
/// pair that needs measuring is then taken alone.
template <bool Normalize>
class Walker {
  static constexpr int width = walk_shape.width;
  static_assert(width <= 64, "a diagonal has one bit of a word");

 public:
  Walker(kernels::Metric metric, const profile::Sweep& sweep, const profile::TileSide& rows,
         const profile::TileSide& columns, profile::Effort& effort)
      : metric_(metric), sweep_(sweep), rows_(rows), columns_(columns), effort_(effort) {
    const std::int64_t size = columns.side.size + width;
    for (auto* values : {&p_, &q_, &fall_, &limit_}) values->resize(size);
    for (std::int64_t j = 0; j < size; ++j) {
      // NaN breaks a walk that passes through a column that is left out.
      const bool is_wanted = is_selected(columns.side, sweep.columns, j);
      const auto pace =
          is_wanted ? pace_into(metric, columns.side, j) : kernels::Pace{NAN, NAN, NAN};
      p_[j] = pace.p;
      q_[j] = pace.q;
      fall_[j] = pace.fall;
      limit_[j] = is_wanted ? limit_of(columns, j) : -1;
    }
  }

  void run(detail::Monitor& monitor) {
    for (const std::int32_t strip : sweep_.strips) {
      for (std::int32_t turn = 0; turn < sweep_.layout.blocks; ++turn) {
        monitor.poll();
        run_block(strip, block_at(sweep_.layout, columns_.side.size, strip, turn, strip, strip));
      }
    }
  }

 private:
  /// With the kind of distance as a constant.
  [[nodiscard]] HWY_INLINE kernels::Metric metric() const {
    return {metric_.window, Normalize, metric_.centre};
  }

  [[nodiscard]] double limit_of(const profile::TileSide& side, std::int64_t i) const {
    return distance_of(metric(), side.rank_to_beat(i) >> kernels::POSITION_BITS);
  }

  void run_block(std::int32_t strip, const kernels::Block& block) {
    if (block.end_step <= block.first_step) return;
    std::uint64_t included = 0;
    for (int d = 0; d < width; ++d) {
      included |= std::uint64_t{!is_excluded(sweep_.layout, strip, block.first_column + d)} << d;
    }
    break_walks();
    for (std::int32_t step = block.first_step; step < block.end_step; ++step) {
      const std::int64_t i = strip + step;
      if (!is_selected(rows_.side, sweep_.rows, i)) {
        break_walks();
        continue;
      }
      const std::int64_t first = block.first_column + step;
      for (auto bits = advance_all(i, first) & included; bits != 0; bits &= bits - 1) {
        const int d = std::countr_zero(bits);
        settle(d, i, first + d);
      }
    }
    effort_.cells += static_cast<double>(block.end_step - block.first_step) * width;
  }

  void break_walks() {
    for (int d = 0; d < width; ++d) keep(d, kernels::broken_walk());
  }

  HWY_INLINE void keep(int d, kernels::Walk walk) {
    square_[d] = walk.square;
    error_[d] = walk.error;
    scale_[d] = walk.scale;
  }

  [[nodiscard]] HWY_INLINE kernels::Walk walk_on(int d) const {
    return {square_[d], error_[d], Normalize ? 1 : scale_[d]};
  }

  /// Returns a bit for each walk that is unsound, or whose pair is not ruled out.
  std::uint64_t advance_all(std::int64_t i, std::int64_t first) {
    const kernels::Pace row = pace_into(metric(), rows_.side, i);
    const double row_limit = limit_of(rows_, i);
    return advance_all(row, row_limit, &p_[first], &q_[first], &fall_[first], &limit_[first]);
  }

  HWY_NOINLINE std::uint64_t advance_all(kernels::Pace row, double row_limit,
                                         const double* HWY_RESTRICT p, const double* HWY_RESTRICT q,
                                         const double* HWY_RESTRICT fall,
                                         const double* HWY_RESTRICT column_limit) {
    std::uint64_t bits = 0;
    for (std::uint64_t d = 0; d < width; ++d) {
      const kernels::Walk walk = step_walk(walk_on(d), metric(), row, {p[d], q[d], fall[d]});
      square_[d] = walk.square;
      error_[d] = walk.error;
      const double limit = (row_limit > column_limit[d] ? row_limit : column_limit[d]) * walk.scale;
      const bool is_clear = is_sound(walk, metric()) & (walk.square - walk.error > limit * limit);
      bits |= std::uint64_t{!is_clear && column_limit[d] >= 0} << d;
    }
    return bits;
  }

  void settle(int d, std::int64_t i, std::int64_t j) {
    const auto measure = [&] {
      return cpu::measure_pair(metric_, rows_.side, i, columns_.side, j);
    };
    if (!is_sound(walk_on(d), metric())) keep(d, fresh_walk(metric(), measure()));
    if (may_displace(walk_on(d), metric(), rows_.rank_to_beat(i), j) ||
        may_displace(walk_on(d), metric(), columns_.rank_to_beat(j), i)) {
      const std::uint64_t key = key_of(metric(), measure());
      rows_.offer(i, kernels::rank_of(key, j));
      columns_.offer(j, kernels::rank_of(key, i));
      ++effort_.measured;
    }
    limit_[j] = limit_of(columns_, j);
  }

  HWY_ALIGN double square_[width];
  HWY_ALIGN double error_[width];
  HWY_ALIGN double scale_[width];
  kernels::Metric metric_;
  const profile::Sweep& sweep_;
  const profile::TileSide& rows_;
  const profile::TileSide& columns_;
  profile::Effort& effort_;
  // Of each column. The limit is a distance that it has to beat, or -1 if it is left out.
  detail::Array<double> p_, q_, fall_, limit_;
};

void walk_sweep(const kernels::Metric& metric, const profile::Sweep& sweep,
                const profile::TileSide& rows, const profile::TileSide& columns,
                profile::Effort& effort, detail::Monitor& monitor) {
  if (metric.normalize) return Walker<true>(metric, sweep, rows, columns, effort).run(monitor);
  Walker<false>(metric, sweep, rows, columns, effort).run(monitor);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(walk_sweep);

void walk_sweep(const kernels::Metric& metric, const profile::Sweep& sweep,
                const profile::TileSide& rows, const profile::TileSide& columns,
                profile::Effort& effort, detail::Monitor& monitor) {
  HWY_DYNAMIC_DISPATCH(walk_sweep)(metric, sweep, rows, columns, effort, monitor);
}

}  // namespace kalta::cpu
#endif
