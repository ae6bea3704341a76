#include "backend/cpu/join/sweep.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cpu/join/suspects.hpp"
#include "runtime/array.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backend/cpu/join/sweeper-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

/// A sweep that keeps nearest neighbors. It tightens a window's threshold as soon as that meets a
/// good pair.
template <class T, bool Normalize, bool Mutual>
class NearestSweep {
  using Stop = typename Sweeper<T, Normalize, Mutual>::Stop;

 public:
  NearestSweep(const join::Settings& settings, const join::Sweep& sweep, const join::TileSide& rows,
               const join::TileSide& columns, join::Effort& effort)
      : sweeper_(settings, sweep, rows.side, columns.side),
        sweep_(sweep),
        effort_(effort),
        settings_(settings),
        rows_(rows),
        columns_(columns),
        is_one_side_(&rows == &columns),
        column_states_(columns.side.size),
        own_row_states_(is_one_side_ ? 0 : rows.side.size),
        row_states_(is_one_side_ ? column_states_.data() : own_row_states_.data()),
        suspects_(settings.metric, rows, row_states_, columns, column_states_.data(), effort) {}

  bool run() {
    sweeper_.prepare_columns([&](std::int64_t j) __attribute__((always_inline)) {
      return (column_states_[j] = state_of(columns_, j)).cutoff;
    });
    const std::int64_t windows = rows_.side.size + columns_.side.size;
    const double most_measured = worth_measuring(sweep_, settings_, windows);
    for (int band = 0; band < sweeper_.bands(); ++band) {
      sweeper_.prepare_band(
          band, [&](std::int64_t i) __attribute__((always_inline)) {
            if (!is_one_side_) row_states_[i] = state_of(rows_, i);
            return row_states_[i].cutoff;
          });
      for (int turn = 0; turn < sweep_.layout.blocks; ++turn) {
        const double cells = sweeper_.run_block(
            turn, [&](const Stop& stop, std::uint64_t bits)
                      __attribute__((always_inline)) { examine_best_first(stop, bits); });
        if (cells == 0) continue;
        effort_.cells += cells;
        if (!suspects_.trim(most_measured)) return false;
        runtime::poll();
        if (is_flooded(effort_, sweep_.grade, settings_, windows)) return false;
      }
    }
    return suspects_.settle(most_measured);
  }

 private:
  [[nodiscard]] HWY_INLINE WindowState state_of(const join::TileSide& tile_side,
                                                std::int64_t i) const {
    return {gauge_of(sweeper_.metric(), sweeper_.precision, tile_side.side, i),
            tile_side.side.norm[i], cutoff_of(sweeper_.metric(), tile_side.rank_to_beat(i))};
  }

  // Once the best of a crowd has tightened the threshold, most of the rest need no look.
  HWY_INLINE void examine_best_first(const Stop& stop, std::uint64_t bits) {
    if (std::popcount(bits) > 2) {
      const std::uint64_t best =
          bits & std::uint64_t{1} << sweeper_.registers.likeliest(stop.columns, 0, stop.strip);
      examine(stop, best);
      bits &= ~best & sweeper_.suspects(stop);
    }
    if (bits != 0) examine(stop, bits);
  }

  HWY_NOINLINE void examine(const Stop& stop, std::uint64_t bits) {
    effort_.suspects += std::popcount(bits);
    const int i = stop.row;
    if (!is_selected(rows_.side, sweep_.rows, i)) return;
    WindowState& row = row_states_[i];
    for (; bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      const int j = stop.first_column + lane;
      if (!is_selected(columns_.side, sweep_.columns, j)) continue;
      WindowState& column = column_states_[j];
      const kernels::Interval square =
          interval_of(sweeper_.metric(), sweeper_.precision,
                      sweeper_.registers.sums[stop.strip][lane], row.gauge, column.gauge);
      if (square.low > std::max(row.cutoff, column.cutoff)) continue;
      suspects_.add(i, j, square);
      if (Mutual) sweeper_.column_own[j] = threshold(column);
    }
    stop.operands.own[stop.strip] = threshold(row);
    if (is_one_side_) sweeper_.column_own[i] = stop.operands.own[stop.strip];
  }

  [[nodiscard]] HWY_INLINE T threshold(const WindowState& state) const {
    return static_cast<T>(own_threshold(sweeper_.metric(), sweeper_.precision, state.norm,
                                        state.gauge, state.cutoff));
  }

  Sweeper<T, Normalize, Mutual> sweeper_;
  const join::Sweep& sweep_;
  join::Effort& effort_;
  const join::Settings& settings_;
  const join::TileSide& rows_;
  const join::TileSide& columns_;
  bool is_one_side_;
  runtime::Array<WindowState> column_states_;
  runtime::Array<WindowState> own_row_states_;
  WindowState* row_states_;
  Suspects suspects_;
};

join::Shape sweep_shape(std::int32_t grade) {
  return {band_strips, grade == kernels::GRADE_FLOAT32 ? Block<float, true, true>::width
                                                       : Block<double, true, true>::width};
}

template <class T>
bool sweep_in(const join::Settings& settings, const join::Sweep& sweep, const join::TileSide& rows,
              const join::TileSide& columns, join::Effort& effort) {
  if (settings.metric.normalize) {
    return columns.seeks
               ? NearestSweep<T, true, true>(settings, sweep, rows, columns, effort).run()
               : NearestSweep<T, true, false>(settings, sweep, rows, columns, effort).run();
  }
  return columns.seeks
             ? NearestSweep<T, false, true>(settings, sweep, rows, columns, effort).run()
             : NearestSweep<T, false, false>(settings, sweep, rows, columns, effort).run();
}

bool filter_sweep(const join::Settings& settings, const join::Sweep& sweep,
                  const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort) {
  return sweep.grade == kernels::GRADE_FLOAT32
             ? sweep_in<float>(settings, sweep, rows, columns, effort)
             : sweep_in<double>(settings, sweep, rows, columns, effort);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(sweep_shape);
HWY_EXPORT(filter_sweep);

join::Shape sweep_shape(std::int32_t grade) { return HWY_DYNAMIC_DISPATCH(sweep_shape)(grade); }

bool filter_sweep(const join::Settings& settings, const join::Sweep& sweep,
                  const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort) {
  return HWY_DYNAMIC_DISPATCH(filter_sweep)(settings, sweep, rows, columns, effort);
}

}  // namespace kalta::cpu
#endif
