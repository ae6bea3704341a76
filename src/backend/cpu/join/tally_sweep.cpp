#include <bit>

#include "backend/cpu/join/sweep.hpp"
#include "backend/cpu/join/tally.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/tally_sweep.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/sweeper-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

template <bool Normalize>
class TallySweep {
  using Base = Sweeper<double, Normalize, false>;
  using Stop = typename Base::Stop;
  static constexpr int width = Base::width;

 public:
  TallySweep(const join::Settings& settings, const join::Sweep& sweep, const join::TileSide& rows,
             const join::TileSide& columns)
      : sweeper_(settings, sweep, rows.side, columns.side),
        keeper_(settings, rows, columns),
        tally_(settings.tally),
        sweep_(sweep),
        rows_(rows),
        columns_(columns),
        row_gauges_(rows.side.size),
        scales_(columns.side.size + width, NAN),
        slacks_(scales_),
        totals_(scales_.size()) {
    for (std::int64_t j = 0; j < columns.side.size; ++j) {
      if (!is_selected(columns.side, sweep.columns, j)) continue;
      const kernels::Gauge gauge = gauge_of(sweeper_.metric(), sweeper_.precision, columns.side, j);
      scales_[j] = gauge.scale;
      slacks_[j] = gauge.slack;
    }
  }

  void run(join::Effort& effort) {
    const bool keeps_totals = tally_.keeps == kernels::KEEP_TOTALS;
    sweeper_.prepare_columns([](std::int64_t) { return -1.0; });
    for (int band = 0; band < sweeper_.bands(); ++band) {
      for (int turn = 0; turn < sweep_.layout.blocks; ++turn) {
        // Cells rise quickly at first, and seldom later.
        if (turn == 0 || (!keeps_totals && std::has_single_bit<unsigned>(turn))) prepare_band(band);
        effort.cells += sweeper_.run_block(
            turn, [&](const Stop& stop, std::uint64_t bits) __attribute__((always_inline)) {
              if (is_selected(rows_.side, sweep_.rows, stop.row))
                keeps_totals ? add_totals(stop, bits) : add_each(stop, bits);
            });
        runtime::poll();
      }
    }
    for (std::int64_t j = 0; j < columns_.side.size; ++j)
      columns_.ranks[j] += static_cast<std::int64_t>(totals_[j]);
  }

 private:
  HWY_NOINLINE void prepare_band(int band) {
    std::uint64_t line = ~std::uint64_t{0};
    double cutoff = keeper_.cutoff(kernels::LEAD_WINDOWS);
    sweeper_.prepare_band(
        band, [&](std::int64_t i) __attribute__((always_inline)) {
          row_gauges_[i] = gauge_of(sweeper_.metric(), sweeper_.precision, rows_.side, i);
          if (!rows_.cells.empty() && std::exchange(line, rows_.ranks[i]) != rows_.ranks[i])
            cutoff = keeper_.cutoff(i);
          return cutoff;
        });
  }

  [[nodiscard]] HWY_INLINE kernels::Interval interval(const Stop& stop, kernels::Gauge row,
                                                      int lane) const {
    const int j = stop.first_column + lane;
    return interval_of(sweeper_.metric(), sweeper_.precision,
                       sweeper_.registers.sums[stop.strip][lane], row, {scales_[j], slacks_[j]});
  }

  HWY_NOINLINE void add_each(const Stop& stop, std::uint64_t bits) const {
    for (; bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      if (!std::isnan(scales_[stop.first_column + lane]))
        keeper_.add(stop.row, stop.first_column + lane,
                    interval(stop, row_gauges_[stop.row], lane));
    }
  }

  // Pairs in range come in crowds, so all the lanes are weighed at once.
  HWY_INLINE void add_totals(const Stop& stop, std::uint64_t bits) {
    // The sum of an excluded diagonal lies beyond this, and any other within it.
    const double cutoff = std::min(range_cutoff(tally_, 1), 0x1p930);
    const kernels::Tally tally = tally_;
    const kernels::Gauge row = row_gauges_[stop.row];
    HWY_ALIGN double weights[width];
    KALTA_INDEPENDENT_TURNS
    for (int lane = 0; lane < width; ++lane)
      weights[lane] = certain_weight(tally, interval(stop, row, lane), cutoff);

    const hn::ScalableTag<double> tag;
    auto gain = hn::Zero(tag);
    std::uint64_t certain = 0;
    KALTA_UNROLL for (int at = 0; at < width; at += hn::MaxLanes(tag)) {
      const auto weight = hn::Load(tag, weights + at);
      const auto is_certain = hn::Eq(weight, weight);
      double* totals = &totals_[stop.first_column + at];
      hn::StoreU(hn::Add(hn::LoadU(tag, totals), hn::IfThenElseZero(is_certain, weight)), tag,
                 totals);
      gain = hn::Add(gain, hn::IfThenElseZero(is_certain, weight));
      certain |= bits_of(tag, is_certain) << at;
    }
    rows_.ranks[stop.row] += static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(tag, gain)));
    if ((bits & ~certain) != 0) add_each(stop, bits & ~certain);
  }

  Base sweeper_;
  TallyKeeper keeper_;
  kernels::Tally tally_;
  const join::Sweep& sweep_;
  const join::TileSide& rows_;
  const join::TileSide& columns_;
  runtime::Array<kernels::Gauge> row_gauges_;
  /// The columns' gauges; NaN for one that is not selected.
  std::vector<double> scales_;
  std::vector<double> slacks_;
  /// The columns'. They are whole numbers under 2^53, so they add up exactly.
  std::vector<double> totals_;
};

}  // namespace

void tally_sweep(const join::Settings& settings, const join::Sweep& sweep,
                 const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort) {
  if (settings.metric.normalize)
    return TallySweep<true>(settings, sweep, rows, columns).run(effort);
  TallySweep<false>(settings, sweep, rows, columns).run(effort);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(tally_sweep);

void tally_sweep(const join::Settings& settings, const join::Sweep& sweep,
                 const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort) {
  HWY_DYNAMIC_DISPATCH(tally_sweep)(settings, sweep, rows, columns, effort);
}

}  // namespace kalta::cpu
#endif
