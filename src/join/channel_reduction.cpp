#include "join/channel_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "backend/cpu/join/direct.hpp"
#include "backend/driver.hpp"
#include "join/neighbors.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::LEAD_WINDOWS;

class ChannelWorker final : public TileWorker {
 public:
  ChannelWorker(const Join& join, std::int64_t least_diagonal, std::span<Neighbors> levels,
                const DeviceShare& share, std::shared_mutex& mutex)
      : join_(join),
        least_diagonal_(least_diagonal),
        levels_(levels),
        mutex_(mutex),
        searcher_(
            backend::driver_of(share.device).make_channel_searcher(share.device, share.settings)) {}

  Efforts search(const Tile& tile, runtime::Monitor& /*monitor*/) override {
    const std::array first = tile.first_slots();
    const std::array end{tile.rows.end, tile.columns.end};
    ChannelTile task{.excluded = tile.local_once(join_.excluded),
                     .least_diagonal = least_diagonal_ - (first[1] - first[0])};
    for (const int s : {0, 1}) {
      ranks_.at(s).assign((end.at(s) - first.at(s)) * join_.channels, 0);
      task.sides.at(s).ranks = ranks_.at(s);
      const std::shared_lock lock(mutex_);
      for (std::int64_t c = 0; c < join_.channels; ++c) {
        task.sides.at(s).channels.push_back(join_.channel(s, c).side(first.at(s), end.at(s)));
        if (seeks(s))
          levels_[c].to_ranks(first.at(s), first.at(1 - s), end.at(1 - s), ranks_of(s, c));
      }
    }
    searcher_->search(task);
    return {};
  }

  void commit(const Tile& tile) override {
    const std::array first = tile.first_slots();
    for (const int s : {0, 1}) {
      for (std::int64_t level = 0; level < join_.channels && seeks(s); ++level)
        levels_[level].merge(first.at(s), first.at(1 - s), ranks_of(s, level));
    }
  }

 private:
  [[nodiscard]] bool seeks(int side) const { return side == 0 || join_.is_self(); }

  std::span<std::uint64_t> ranks_of(int side, std::int64_t level) {
    const std::size_t size = ranks_.at(side).size() / join_.channels;
    return std::span(ranks_.at(side)).subspan(level * size, size);
  }

  const Join& join_;
  std::int64_t least_diagonal_;
  std::span<Neighbors> levels_;
  std::shared_mutex& mutex_;
  std::unique_ptr<ChannelSearcher> searcher_;
  std::array<std::vector<std::uint64_t>, 2> ranks_;
};

class ChannelReduction final : public Reduction {
 public:
  ChannelReduction(const Join& join, const ChannelChoice& choice)
      : join_(join),
        diagonals_(choice.diagonals.value_or(Range{-Zone::endless, Zone::endless})),
        // A key spans no more than 4e-7 of a public distance.
        rule_{static_cast<std::int32_t>(join.channels), choice.included,
              choice.discords ? -1.0 : 1.0,
              std::ldexp(2.0, std::ilogb(join.distance_factor / 4e-7))} {
    for (std::int64_t level = 0; level < join.channels; ++level) {
      Neighbors& one = levels_.emplace_back(1, join.a().size());
      for (std::int64_t i = 0; i < join.a().size(); ++i) one.start_from(i, Neighbors::unbounded);
    }
  }

  [[nodiscard]] Demands demands() const override {
    return {.channels = rule_, .cost = 6.0 * rule_.count};
  }

  [[nodiscard]] std::vector<std::int64_t> identity() const override {
    return {rule_.count, rule_.included, std::llround(rule_.sign), diagonals_.begin,
            diagonals_.end};
  }

  // Tiles that follow a band of diagonals.
  [[nodiscard]] std::vector<Tile> first_tiles(const Tile& whole) const override {
    if (diagonals_.end == Zone::endless) return {whole};
    const auto whole_blocks = [](std::int64_t count) {
      return count / kernels::NOISE_BLOCK * kernels::NOISE_BLOCK;
    };
    const std::int64_t height =
        whole_blocks(std::clamp<std::int64_t>(diagonals_.size() / 4, 4096, 1 << 18));
    std::vector<Tile> tiles;
    for (std::int64_t top = whole.rows.begin; top < whole.rows.end; top += height) {
      const Range rows{top, std::min(top + height, whole.rows.end)};
      const Range columns{whole_blocks(std::max(top + diagonals_.begin, whole.columns.begin)),
                          std::min(rows.end - 1 + diagonals_.end, whole.columns.end)};
      if (columns.size() > 0) tiles.push_back({rows, columns});
    }
    return tiles;
  }

  void start(const Execution& /*on_host*/, runtime::Monitor& /*monitor*/) override {}

  [[nodiscard]] std::vector<std::int64_t> save() const override {
    std::vector<std::int64_t> words;
    for (const Neighbors& level : levels_) {
      for (std::int64_t i = LEAD_WINDOWS; i < join_.a().size(); ++i)
        words.push_back(position_of(level.found(i).front().slot));
    }
    return words;
  }

  bool restore(std::span<const std::int64_t> words, runtime::Monitor& /*monitor*/) override {
    if (std::ssize(words) != join_.channels * rows()) return false;
    for (std::int64_t at = 0; at < std::ssize(words); ++at) {
      if (words[at] != -1 && !join_.direction(0).may_pair(at % rows(), words[at])) return false;
    }
    measure_each([&](std::int64_t level, std::int64_t row) { return words[level * rows() + row]; },
                 [&](std::int64_t level, std::int64_t row, std::int64_t position, double mean) {
                   const auto key = static_cast<std::int64_t>(coarse_key(
                       join_.metric, rule_, std::min(mean, join_.metric.normalize ? 4 : HUGE_VAL)));
                   levels_[level].offer(row + LEAD_WINDOWS, {key, position + LEAD_WINDOWS});
                 });
    return true;
  }

  std::unique_ptr<TileWorker> make_worker(const DeviceShare& share, const Tuning& /*tuning*/,
                                          std::shared_mutex& mutex) override {
    return std::make_unique<ChannelWorker>(join_, diagonals_.begin, levels_, share, mutex);
  }

  [[nodiscard]] std::vector<MatrixProfile> write(MatrixProfile empty) const {
    empty.distance.assign(rows(), HUGE_VAL);
    empty.index.assign(rows(), -1);
    std::vector<MatrixProfile> profiles(join_.channels, empty);
    measure_each(
        [&](std::int64_t level, std::int64_t row) {
          return position_of(levels_[level].found(row + LEAD_WINDOWS).front().slot);
        },
        [&](std::int64_t level, std::int64_t row, std::int64_t position, double mean) {
          profiles[level].distance[row] = join_.to_public(mean);
          profiles[level].index[row] = position;
        });
    return profiles;
  }

 private:
  [[nodiscard]] std::int64_t rows() const { return join_.a().size() - LEAD_WINDOWS; }

  /// The mean distance at each level.
  void measure(std::int64_t row, std::int64_t position, std::vector<double>& means) const {
    for (std::int64_t c = 0; c < join_.channels; ++c) {
      means[c] = cpu::pair_distance(join_.metric, join_.channel(0, c).side(), row + LEAD_WINDOWS,
                                    join_.channel(1, c).side(), position + LEAD_WINDOWS);
    }
    std::ranges::sort(means.begin() + rule_.included, means.end(), {},
                      [&](double distance) { return rule_.sign * distance; });
    double sum = 0;
    for (std::int32_t level = 0; level < rule_.count; ++level)
      means[level] = (sum += means[level]) / (level + 1);
  }

  /// Calls `take(level, row, position, mean)` for the position, if any, that each level of a row
  /// names.
  template <class Named, class Take>
  void measure_each(Named named, Take take) const {
    runtime::for_each_piece(rows(), 1 + join_.rows_a_piece() / (join_.channels * join_.channels),
                            [&](std::int64_t begin, std::int64_t end) {
                              std::vector<double> means(join_.channels);
                              for (std::int64_t row = begin; row < end; ++row) {
                                for (std::int64_t level = 0, measured = -1; level < join_.channels;
                                     ++level) {
                                  const std::int64_t position = named(level, row);
                                  if (position < 0) continue;
                                  if (position != std::exchange(measured, position))
                                    measure(row, position, means);
                                  take(level, row, position, means[level]);
                                }
                              }
                            });
  }

  const Join& join_;
  Range diagonals_;
  kernels::ChannelRule rule_;
  std::vector<Neighbors> levels_;
};

}  // namespace

std::vector<MatrixProfile> find_nearest_in_channels(const Request& request,
                                                    const ChannelChoice& choice,
                                                    const Execution& execution,
                                                    const Tuning& tuning) {
  runtime::Monitor monitor(request.operation, execution, 1);
  std::vector<MatrixProfile> profiles;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(request, Gaps::anywhere);
    if (choice.diagonals) join.excluded = {choice.diagonals->end, Zone::endless};
    ChannelReduction reduction(join, choice);
    MatrixProfile empty = request.empty_profile();
    empty.device = run(request, join, reduction, execution, tuning, monitor).working_devices();
    profiles = reduction.write(std::move(empty));
  });
  monitor.finish();
  return profiles;
}

}  // namespace kalta::join
