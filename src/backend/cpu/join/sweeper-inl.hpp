// Takes the blocks of a sweep through their steps. It knows nothing of what is kept.

#if defined(KALTA_CPU_JOIN_SWEEPER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_SWEEPER_INL_HPP
#undef KALTA_CPU_JOIN_SWEEPER_INL_HPP
#else
#define KALTA_CPU_JOIN_SWEEPER_INL_HPP
#endif

#include <algorithm>

#include "backend/cpu/join/block-inl.hpp"
#include "backend/cpu/join/sweep.hpp"
#include "runtime/array.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

using kernels::Side;

template <class T, bool Normalize, bool Mutual>
class Sweeper {
 public:
  using Registers = Block<T, Normalize, Mutual>;
  static constexpr int width = Registers::width;
  static_assert(width <= widest_block);

  Sweeper(const join::Settings& settings, const join::Sweep& sweep, const Side& rows,
          const Side& columns)
      : precision(precision_of(
            sizeof(T) == sizeof(float) ? join::Arithmetic::float32 : join::Arithmetic::float64,
            settings.metric, settings.reach)),
        sweep_(sweep),
        window_(settings.metric.window),
        centre_(settings.metric.centre),
        rows_(rows),
        columns_(columns),
        row_steps_(sweep.layout.height),
        row_samples_(band_strips * window_),
        column_samples_(window_ + width) {}

  /// With the kind of distance as a constant, which takes its branches out of the kernels'
  /// formulas.
  [[nodiscard]] HWY_INLINE kernels::Metric metric() const {
    return {static_cast<std::int32_t>(window_), Normalize, centre_};
  }

  [[nodiscard]] int bands() const { return static_cast<int>(sweep_.strips.size() / band_strips); }

  /// `cutoff_of(j)` is the square that a pair must reach to matter to column j.
  template <class Cutoff>
  HWY_INLINE void prepare_columns(Cutoff cutoff_of) {
    const Side side = columns_;
    for (auto* operands : {&p_, &q_, &partner_, &column_own}) operands->resize(side.size + width);
    for (std::int64_t j = 0; j < side.size + width; ++j) {
      const auto operand = operand_of(metric(), precision, side, sweep_.columns, j,
                                      j < side.size ? cutoff_of(j) : -1);
      p_[j] = static_cast<T>(operand.p);
      q_[j] = static_cast<T>(operand.q);
      partner_[j] = static_cast<T>(operand.partner);
      column_own[j] = static_cast<T>(operand.own);
    }
  }

  /// Likewise for the rows of a band.
  template <class Cutoff>
  HWY_INLINE void prepare_band(int band, Cutoff cutoff_of) {
    const Side side = rows_;
    band_ = band;
    strips_ = &sweep_.strips[band * band_strips];
    for (int r = 0; r < band_strips; ++r) {
      for (int t = 0; t < sweep_.layout.height; ++t) {
        const std::int64_t i = strips_[r] + t;
        const auto operand = operand_of(metric(), precision, side, sweep_.rows, i,
                                        i < side.size ? cutoff_of(i) : -1);
        row_steps_[t].p[r] = static_cast<T>(operand.p);
        row_steps_[t].q[r] = static_cast<T>(operand.q);
        row_steps_[t].partner[r] = static_cast<T>(operand.partner);
        row_steps_[t].own[r] = static_cast<T>(operand.own);
      }
    }
    sampled_step_ = -1;
  }

  /// A row that has suspects, at one step of a block.
  struct Stop {
    int strip;
    int row;
    int first_column;
    RowStep<T>& operands;
    Columns<T> columns;
  };

  [[nodiscard]] HWY_INLINE std::uint64_t suspects(const Stop& stop) const {
    return registers.suspects(stop.operands, stop.columns, 0, stop.strip);
  }

  /// Runs the block that the band visits in this turn, and returns its cells. Calls `examine(stop,
  /// bits)` wherever a row has suspects, with a bit for each.
  template <class Examine>
  HWY_INLINE double run_block(int turn, Examine examine) {
    const kernels::Block block =
        block_at(sweep_.layout, columns_.size, band_, turn, strips_[0], strips_[band_strips - 1]);
    if (block.end_step <= block.first_step) return 0;
    start_block(block);
    exclude_diagonals(block);
    // From the first step on, as a block at the left edge starts before the arrays do.
    const int first = block.first_column + block.first_step;
    const int steps = block.end_step - block.first_step;
    const auto columns_at = [&](int j) {
      return Columns<T>{&p_[j], &q_[j], &partner_[j], &column_own[j]};
    };
    const Columns<T> columns = columns_at(first);
    RowStep<T>* rows = &row_steps_[block.first_step];
    for (int t = 0; (t = registers.run(rows, columns, t, steps)) < steps; ++t) {
      for (int r = 0; r < band_strips; ++r) {
        const std::uint64_t bits = registers.suspects(rows[t], columns, t, r);
        if (bits != 0)
          examine(
              Stop{r, strips_[r] + block.first_step + t, first + t, rows[t], columns_at(first + t)},
              bits);
      }
    }
    return static_cast<double>(steps) * width * band_strips;
  }

  Registers registers;
  const kernels::Precision precision;
  /// Each column's own threshold, which may be tightened at any time.
  runtime::Array<T> column_own;

 private:
  /// Sums the pairs just before the block's first step.
  void start_block(const kernels::Block& block) {
    const kernels::Precision precision = this->precision;
    if (sampled_step_ != block.first_step) {
      sampled_step_ = block.first_step;
      const Side side = rows_;
      for (int r = 0; r < band_strips; ++r) {
        const std::int64_t i = std::min<std::int64_t>(strips_[r] + sampled_step_, side.size) - 1;
        T* HWY_RESTRICT samples = &row_samples_[r * window_];
        for (std::int64_t k = 0; k < window_; ++k) {
          samples[k] = static_cast<T>(row_sample(metric(), precision, side, i, k));
        }
      }
    }
    const Side side = columns_;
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
    registers.start(row_samples_.data(), samples, means, window_);
  }

  /// A diagonal that is left out gets a sum so far from any threshold that it never comes back.
  void exclude_diagonals(const kernels::Block& block) {
    for (int r = 0; r < band_strips; ++r) {
      const std::int64_t first = block.first_column - strips_[r];
      const std::int64_t begin = std::max<std::int64_t>(sweep_.layout.excluded_from - first, 0);
      const std::int64_t end = std::min<std::int64_t>(sweep_.layout.excluded_to - first + 1, width);
      for (std::int64_t b = begin; b < end; ++b) {
        registers.sums[r][b] = static_cast<T>(excluded_sum(metric(), precision));
      }
    }
  }

  const join::Sweep& sweep_;
  std::int64_t window_;
  double centre_;
  Side rows_;
  Side columns_;
  runtime::Array<T> p_, q_, partner_;

  // Of the current band.
  int band_ = 0;
  const std::int32_t* strips_ = nullptr;
  runtime::Array<RowStep<T>> row_steps_;
  runtime::Array<T> row_samples_;
  /// The first step that `row_samples_` is for.
  int sampled_step_ = -1;
  runtime::Array<T> column_samples_;
};

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
