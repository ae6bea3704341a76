#include "backend/cpu/join/walk.hpp"

#include <bit>
#include <optional>

#include "backend/cpu/join/direct.hpp"
#include "backend/cpu/join/tally.hpp"

namespace kalta::cpu {
namespace {

class Walker final : Examiner {
 public:
  Walker(const join::Settings& settings, const join::Sweep& sweep, const join::TileSide& rows,
         const join::TileSide& columns, join::Effort& effort)
      : settings_(settings),
        metric_(settings.metric),
        sweep_(sweep),
        rows_(rows),
        columns_(columns),
        effort_(effort),
        row_limits_(rows.side.size, -HUGE_VAL),
        column_limits_(columns.side.size + Walks::width, -HUGE_VAL) {
    if (settings.tallies()) keeper_.emplace(settings, rows, columns);
    prepare(row_steps_, rows.side, sweep.rows, rows.side.size);
    prepare(column_steps_, columns.side, sweep.columns, columns.side.size + Walks::width);
    for (std::int64_t j = 0; j < columns.side.size && !keeper_; ++j)
      column_limits_[j] = limit_of(columns, j);
  }

  void run() {
    for (const std::int32_t strip : sweep_.strips) {
      const std::int64_t end =
          std::min<std::int64_t>(strip + sweep_.layout.height, rows_.side.size);
      for (std::int32_t turn = 0; turn < sweep_.layout.blocks; ++turn) {
        runtime::poll();
        if (std::has_single_bit(turn + 1U)) set_row_limits(strip, end);
        run_block(strip, end,
                  block_at(sweep_.layout, columns_.side.size, strip, turn, strip, strip));
      }
    }
  }

 private:
  void prepare(WalkSteps& steps, const kernels::Side& side, kernels::Selection selection,
               std::int64_t size) const {
    steps.reserve(size);
    for (std::int64_t i = 0; i < size; ++i) {
      steps.append(metric_, side, i,
                   is_selected(side, selection, i) ? kernels::GRADE_RESTART : kernels::GRADE_GAP);
    }
  }

  [[nodiscard]] double limit_of(const join::TileSide& side, std::int64_t i) const {
    const std::uint64_t rank = side.rank_to_beat(i);
    return walk_limit(metric_,
                      rank == 0 ? -1 : distance_of(metric_, rank >> kernels::POSITION_BITS));
  }

  void set_row_limits(std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      row_limits_[i] = !keeper_ ? limit_of(rows_, i)
                       : settings_.tally.keeps == kernels::KEEP_TOTALS
                           ? walk_limit(metric_, settings_.tally.farthest)
                           : keeper_->cutoff(i);
    }
  }

  void run_block(std::int32_t strip, std::int64_t end, const kernels::Block& block) {
    if (block.end_step <= block.first_step) return;
    Walks walks;
    for (int lane = 0; lane < Walks::width; ++lane) {
      const bool is_out = is_excluded(sweep_.layout, strip, block.first_column + lane);
      included_ = included_ >> 1 | std::uint64_t{!is_out} << (Walks::width - 1);
    }
    walk_diagonals(
        {metric_.normalize != 0, row_steps_, column_steps_, row_limits_.data(),
         column_limits_.data(), strip, std::min<std::int64_t>(end, strip + block.end_step),
         block.first_column - strip, kernels::LEAD_WINDOWS},
        {&walks, 1}, *this);
    effort_.cells += static_cast<double>(block.end_step - block.first_step) * Walks::width;
  }

  void examine(std::int64_t i, std::int64_t first, std::uint64_t lanes, Walks& walks) override {
    for (lanes &= included_; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const std::int64_t j = first + lane;
      std::optional<double> distance;
      const auto measure = [&] {
        if (!distance) distance = measure_pair(metric_, rows_.side, i, columns_.side, j);
        return *distance;
      };
      if (!is_sound(walks.get(lane), metric_)) walks.set(lane, fresh_walk(metric_, measure()));
      const kernels::Walk walk = walks.get(lane);
      if (keeper_) {
        keeper_->add(i, j, walk_interval(walk, metric_), walk.scale);
        continue;
      }
      if (may_displace(walk, metric_, rows_.rank_to_beat(i), j) ||
          may_displace(walk, metric_, columns_.rank_to_beat(j), i)) {
        const std::uint64_t key = key_of(metric_, measure());
        rows_.offer(i, kernels::rank_of(key, j));
        columns_.offer(j, kernels::rank_of(key, i));
        ++effort_.measured;
      }
      row_limits_[i] = limit_of(rows_, i);
      column_limits_[j] = limit_of(columns_, j);
    }
  }

  const join::Settings& settings_;
  kernels::Metric metric_;
  const join::Sweep& sweep_;
  const join::TileSide& rows_;
  const join::TileSide& columns_;
  join::Effort& effort_;
  std::optional<TallyKeeper> keeper_;
  WalkSteps row_steps_;
  WalkSteps column_steps_;
  std::vector<double> row_limits_;
  std::vector<double> column_limits_;
  /// A bit for each diagonal of the block that is not excluded.
  std::uint64_t included_ = 0;
};

}  // namespace

void walk_sweep(const join::Settings& settings, const join::Sweep& sweep,
                const join::TileSide& rows, const join::TileSide& columns, join::Effort& effort) {
  Walker(settings, sweep, rows, columns, effort).run();
}

}  // namespace kalta::cpu
