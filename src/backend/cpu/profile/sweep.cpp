#include "backend/cpu/profile/sweep.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cpu/profile/suspects.hpp"
#include "core/array.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/profile/sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backend/cpu/profile/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

using kernels::Side;

/// Runs the blocks of one sweep, and tightens a window's threshold as soon as it meets a good pair.
template <class T, bool Normalize, bool Mutual>
class Sweeper {
  using Registers = Block<T, Normalize, Mutual>;
  static constexpr int width = Registers::width;
  static_assert(width <= widest_block);

 public:
  Sweeper(const profile::Settings& settings, const profile::Sweep& sweep,
          const profile::TileSide& rows, const profile::TileSide& columns, profile::Effort& effort)
      : sweep_(sweep),
        effort_(effort),
        window_(settings.metric.window),
        centre_(settings.metric.centre),
        settings_(settings),
        precision_(precision_of(sizeof(T) == sizeof(float) ? profile::Arithmetic::float32
                                                           : profile::Arithmetic::float64,
                                settings.metric, settings.reach)),
        rows_(rows),
        columns_(columns),
        is_one_side_(&rows == &columns),
        column_watch_(columns.side.size),
        own_row_watch_(is_one_side_ ? 0 : rows.side.size),
        row_watch_(is_one_side_ ? column_watch_.data() : own_row_watch_.data()),
        suspects_(settings.metric, rows, row_watch_, columns, column_watch_.data(), effort),
        row_steps_(sweep.layout.height),
        row_samples_(band_strips * window_),
        column_samples_(window_ + width) {}

  bool run(detail::Monitor& monitor) {
    prepare_columns();
    const std::int64_t windows = rows_.side.size + columns_.side.size;
    const double most_measured = worth_measuring(sweep_, settings_, windows);
    for (int band = 0; band * band_strips < std::ssize(sweep_.strips); ++band) {
      strips_ = &sweep_.strips[band * band_strips];
      prepare_band();
      for (int turn = 0; turn < sweep_.layout.blocks; ++turn) {
        const kernels::Block block = block_at(sweep_.layout, columns_.side.size, band, turn,
                                              strips_[0], strips_[band_strips - 1]);
        if (block.end_step <= block.first_step) continue;
        run_block(block);
        if (!suspects_.trim(most_measured)) return false;
        monitor.poll();
        if (is_flooded(effort_, sweep_.grade, settings_, windows)) return false;
      }
    }
    return suspects_.settle(most_measured);
  }

 private:
  /// With the kind of distance as a constant, which takes its branches out of the kernels'
  /// formulas.
  [[nodiscard]] HWY_INLINE kernels::Metric metric() const {
    return {static_cast<std::int32_t>(window_), Normalize, centre_};
  }

  HWY_INLINE Watch watch(const profile::TileSide& tile_side, std::int64_t i) const {
    return {gauge_of(metric(), precision_, tile_side.side, i), tile_side.side.norm[i],
            ceiling_of(metric(), tile_side.rank_to_beat(i))};
  }

  void prepare_columns() {
    const Side side = columns_.side;
    for (auto* operands : {&p_, &q_, &partner_, &own_}) operands->resize(side.size + width);
    for (std::int64_t j = 0; j < side.size; ++j) column_watch_[j] = watch(columns_, j);
    for (std::int64_t j = 0; j < side.size + width; ++j) {
      const double ceiling = j < side.size ? column_watch_[j].ceiling : -1;
      const auto operand = operand_of(metric(), precision_, side, sweep_.columns, j, ceiling);
      p_[j] = static_cast<T>(operand.p);
      q_[j] = static_cast<T>(operand.q);
      partner_[j] = static_cast<T>(operand.partner);
      own_[j] = static_cast<T>(operand.own);
    }
  }

  void prepare_band() {
    const Side side = rows_.side;
    for (int r = 0; r < band_strips; ++r) {
      for (int t = 0; t < sweep_.layout.height; ++t) {
        const std::int64_t i = strips_[r] + t;
        if (!is_one_side_ && i < side.size) row_watch_[i] = watch(rows_, i);
        const double ceiling = i < side.size ? row_watch_[i].ceiling : -1;
        const auto operand = operand_of(metric(), precision_, side, sweep_.rows, i, ceiling);
        row_steps_[t].p[r] = static_cast<T>(operand.p);
        row_steps_[t].q[r] = static_cast<T>(operand.q);
        row_steps_[t].partner[r] = static_cast<T>(operand.partner);
        row_steps_[t].own[r] = static_cast<T>(operand.own);
      }
    }
    sampled_step_ = -1;
  }

  /// Sums the pairs just before the block's first step.
  void start_block(const kernels::Block& block) {
    const kernels::Precision precision = precision_;
    if (sampled_step_ != block.first_step) {
      sampled_step_ = block.first_step;
      const Side side = rows_.side;
      for (int r = 0; r < band_strips; ++r) {
        const std::int64_t i = std::min<std::int64_t>(strips_[r] + sampled_step_, side.size) - 1;
        T* HWY_RESTRICT samples = &row_samples_[r * window_];
        for (std::int64_t k = 0; k < window_; ++k) {
          samples[k] = static_cast<T>(row_sample(metric(), precision, side, i, k));
        }
      }
    }
    const Side side = columns_.side;
    const std::int64_t first = block.first_column + block.first_step - 1;
    const double level = column_level(metric(), side, first);
    const std::int64_t known = std::min<std::int64_t>(width, side.size - first) + window_ - 1;
    T* HWY_RESTRICT samples = column_samples_.data();
    for (std::int64_t k = 0; k < known; ++k) {
      samples[k] =
          static_cast<T>(kernels::clamp_size(side.value[first + k] - level, precision.limit));
    }
    std::fill(column_samples_.begin() + known, column_samples_.end(), T{0});
    T means[width];
    for (int b = 0; b < width; ++b) {
      means[b] = static_cast<T>(column_mean(metric(), precision, side, first + b, level));
    }
    registers_.start(row_samples_.data(), samples, means, window_);
  }

  /// A diagonal that is left out gets a sum so far from any threshold that it never comes back.
  void exclude_diagonals(const kernels::Block& block) {
    for (int r = 0; r < band_strips; ++r) {
      const std::int64_t first = block.first_column - strips_[r];
      const std::int64_t begin = std::max<std::int64_t>(sweep_.layout.excluded_from - first, 0);
      const std::int64_t end = std::min<std::int64_t>(sweep_.layout.excluded_to - first + 1, width);
      for (std::int64_t b = begin; b < end; ++b) {
        registers_.sums[r][b] = static_cast<T>(excluded_sum(metric(), precision_));
      }
    }
  }

  void run_block(const kernels::Block& block) {
    start_block(block);
    exclude_diagonals(block);
    // From the first step on, as a block at the left edge starts before the arrays do.
    const int first = block.first_column + block.first_step;
    const int steps = block.end_step - block.first_step;
    const Columns<T> columns{&p_[first], &q_[first], &partner_[first], &own_[first]};
    RowStep<T>* rows = &row_steps_[block.first_step];
    for (int t = 0; (t = registers_.run(rows, columns, t, steps)) < steps; ++t) {
      for (int r = 0; r < band_strips; ++r) {
        std::uint64_t bits = registers_.suspects(rows[t], columns, t, r);
        if (bits == 0) continue;
        const int i = strips_[r] + block.first_step + t;
        if (std::popcount(bits) > 2) {
          // Once the best of a crowd has tightened the threshold, most of the rest need no look.
          const std::uint64_t best = bits & std::uint64_t{1} << registers_.likeliest(columns, t, r);
          examine(best, r, i, first + t, rows[t]);
          bits &= ~best & registers_.suspects(rows[t], columns, t, r);
        }
        if (bits != 0) examine(bits, r, i, first + t, rows[t]);
      }
    }
    effort_.cells += static_cast<double>(steps) * width * band_strips;
  }

  /// Bounds the suspects of row `i`, the lowest bit of `bits` standing for column `first`.
  HWY_NOINLINE void examine(std::uint64_t bits, int r, int i, int first, RowStep<T>& operands) {
    effort_.suspects += std::popcount(bits);
    if (!is_selected(rows_.side, sweep_.rows, i)) return;
    Watch& row = row_watch_[i];
    for (; bits != 0; bits &= bits - 1) {
      const int j = first + std::countr_zero(bits);
      if (!is_selected(columns_.side, sweep_.columns, j)) continue;
      Watch& column = column_watch_[j];
      const kernels::Interval square =
          interval_of(metric(), precision_, registers_.sums[r][j - first], row.gauge, column.gauge);
      if (square.low > std::max(row.ceiling, column.ceiling)) continue;
      suspects_.add(i, j, square);
      if (Mutual) own_[j] = threshold(column);
    }
    operands.own[r] = threshold(row);
    if (is_one_side_) own_[i] = operands.own[r];
  }

  [[nodiscard]] HWY_INLINE T threshold(const Watch& watch) const {
    return static_cast<T>(
        own_threshold(metric(), precision_, watch.norm, watch.gauge, watch.ceiling));
  }

  Registers registers_;
  const profile::Sweep& sweep_;
  profile::Effort& effort_;
  std::int64_t window_;
  double centre_;
  const profile::Settings& settings_;
  kernels::Precision precision_;
  const profile::TileSide& rows_;
  const profile::TileSide& columns_;
  bool is_one_side_;
  detail::Array<Watch> column_watch_;
  detail::Array<Watch> own_row_watch_;
  Watch* row_watch_;
  Suspects suspects_;
  detail::Array<T> p_, q_, partner_, own_;

  // Of the current band.
  const std::int32_t* strips_ = nullptr;
  detail::Array<RowStep<T>> row_steps_;
  detail::Array<T> row_samples_;
  /// The first step that `row_samples_` is for.
  int sampled_step_ = -1;
  detail::Array<T> column_samples_;
};

profile::Shape sweep_shape(std::int32_t grade) {
  return {band_strips, grade == kernels::GRADE_FLOAT32 ? Block<float, true, true>::width
                                                       : Block<double, true, true>::width};
}

template <class T>
bool sweep_in(const profile::Settings& settings, const profile::Sweep& sweep,
              const profile::TileSide& rows, const profile::TileSide& columns,
              profile::Effort& effort, detail::Monitor& monitor) {
  if (settings.metric.normalize) {
    return columns.seeks
               ? Sweeper<T, true, true>(settings, sweep, rows, columns, effort).run(monitor)
               : Sweeper<T, true, false>(settings, sweep, rows, columns, effort).run(monitor);
  }
  return columns.seeks
             ? Sweeper<T, false, true>(settings, sweep, rows, columns, effort).run(monitor)
             : Sweeper<T, false, false>(settings, sweep, rows, columns, effort).run(monitor);
}

bool filter_sweep(const profile::Settings& settings, const profile::Sweep& sweep,
                  const profile::TileSide& rows, const profile::TileSide& columns,
                  profile::Effort& effort, detail::Monitor& monitor) {
  return sweep.grade == kernels::GRADE_FLOAT32
             ? sweep_in<float>(settings, sweep, rows, columns, effort, monitor)
             : sweep_in<double>(settings, sweep, rows, columns, effort, monitor);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(sweep_shape);
HWY_EXPORT(filter_sweep);

profile::Shape sweep_shape(std::int32_t grade) { return HWY_DYNAMIC_DISPATCH(sweep_shape)(grade); }

bool filter_sweep(const profile::Settings& settings, const profile::Sweep& sweep,
                  const profile::TileSide& rows, const profile::TileSide& columns,
                  profile::Effort& effort, detail::Monitor& monitor) {
  return HWY_DYNAMIC_DISPATCH(filter_sweep)(settings, sweep, rows, columns, effort, monitor);
}

}  // namespace kalta::cpu
#endif
