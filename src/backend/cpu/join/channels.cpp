#include "backend/cpu/join/channels.hpp"

#include <bit>
#include <vector>

#include "backend/cpu/join/direct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/channels.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/diagonals-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

constexpr int width = Walks::width;

/// A side with what the walks read of it.
struct PreparedSide {
  PreparedSide(const join::Settings& settings, const join::ChannelSide& side)
      : side(side),
        pitch(side.size() + width),
        steps(side.channels.size()),
        sums(pitch * steps.size()),
        until(sums.size()) {
    for (std::int32_t c = 0; c < std::ssize(steps); ++c) {
      const kernels::Side& channel = side.channels[c];
      steps[c].reserve(pitch);
      for (std::int64_t i = 0; i < pitch; ++i) {
        const bool exists = i >= kernels::LEAD_WINDOWS && i < channel.size;
        steps[c].append(settings.metric, channel, i,
                        exists ? channel.grade[i] : std::uint8_t{kernels::GRADE_GAP});
        if (exists) set_limit(settings, c, i);
      }
    }
  }

  [[nodiscard]] std::uint64_t& rank(std::int32_t level, std::int64_t i) const {
    return side.ranks[level * (pitch - width) + i];
  }

  HWY_INLINE void set_limit(const join::Settings& settings, std::int32_t level, std::int64_t i) {
    const kernels::LevelLimit limit =
        level_limit(settings.metric, settings.channels, rank(level, i), level);
    sums[level * pitch + i] = limit.sum;
    until[level * pitch + i] = limit.until;
  }

  [[nodiscard]] bool admits(std::int32_t level, std::int64_t i, float sum,
                            std::int64_t other) const {
    return sum <= sums[level * pitch + i] && static_cast<float>(other) < until[level * pitch + i];
  }

  const join::ChannelSide& side;
  std::int64_t pitch;
  std::vector<WalkSteps> steps;
  /// The fields of a LevelLimit for each window, for each level in turn.
  std::vector<float> sums;
  std::vector<float> until;
};

template <bool Normalize>
class ChannelWalker {
  using Tag = hn::ScalableTag<float>;
  static constexpr int lanes = hn::MaxLanes(Tag{});

 public:
  ChannelWalker(const join::Settings& settings, const join::ChannelTile& tile)
      : settings_(settings),
        rule_(settings.channels),
        tile_(tile),
        // Starting a walk costs as much as about half a window of steps.
        layout_(tile.layout(std::clamp(8 * std::int64_t{settings.metric.window}, 2048L, 32768L),
                            width)),
        network_(join::sorting_network(rule_)),
        rows_(settings, tile.sides[0]),
        columns_(settings, tile.sides[1]),
        lows_(rule_.count),
        distances_(rule_.count) {
    if (rule_.sign > 0) return;
    for (kernels::Exchange& pair : network_) std::swap(pair.low, pair.high);
  }

  void run() {
    for (std::int32_t strip = 0; strip < tile_.strips(layout_); ++strip) {
      const std::int32_t first_row = kernels::LEAD_WINDOWS + strip * layout_.height;
      for (std::int32_t turn = 0; turn < layout_.blocks; ++turn) {
        run_block(first_row,
                  block_at(layout_, columns_.side.size(), strip, turn, first_row, first_row));
      }
    }
  }

 private:
  struct alignas(64) Lows {
    float lane[width];
  };

  [[nodiscard]] HWY_INLINE kernels::Metric metric() const {
    return {settings_.metric.window, Normalize, 0};
  }

  void run_block(std::int32_t first_row, const kernels::Block& block) {
    const std::int64_t diagonal = block.first_column - first_row;
    std::uint64_t included = 0;
    for (int lane = 0; lane < width; ++lane) {
      included |= std::uint64_t{!is_excluded(layout_, 0, diagonal + lane) &&
                                diagonal + lane >= tile_.least_diagonal}
                  << lane;
    }
    if (included == 0) return;
    walks_.assign(rule_.count, {});
    const std::int64_t end = std::min<std::int64_t>(first_row + block.end_step, rows_.side.size());
    for (std::int64_t i = first_row + block.first_step; i < end; ++i) {
      if (i % 256 == 0) runtime::poll();
      for (std::int32_t c = 0; c < rule_.count; ++c) {
        const bool all_walked =
            rows_.steps[c].apart[i] == 0 &&
            columns_.steps[c].are_all_walked(i + diagonal, i + diagonal + width);
        all_walked ? step<true>(c, i, i + diagonal) : step<false>(c, i, i + diagonal);
      }
      sort_lows();
      if (const std::uint64_t suspects = sum_and_test(i, i + diagonal) & included; suspects != 0)
        examine(i, i + diagonal, suspects);
    }
  }

  template <bool AllWalked>
  HWY_INLINE void step(std::int32_t c, std::int64_t i, std::int64_t first) {
    float* lows = lows_[c].lane;
    advance_walks<Normalize, AllWalked>(
        walks_[c], rows_.steps[c], i, columns_.steps[c],
        first, [&](int lane, kernels::Walk walk, double known) __attribute__((always_inline)) {
          lows[lane] =
              std::sqrt(known < 0 ? least_square(walk, metric()) : static_cast<float>(known));
        });
  }

  HWY_INLINE void sort_lows() {
    const Tag tag;
    for (const auto [low, high] : network_) {
      float* lesser = lows_[low].lane;
      float* greater = lows_[high].lane;
      KALTA_UNROLL for (int at = 0; at < width; at += lanes) {
        const auto a = hn::Load(tag, lesser + at);
        const auto b = hn::Load(tag, greater + at);
        hn::Store(hn::Min(a, b), tag, lesser + at);
        hn::Store(hn::Max(a, b), tag, greater + at);
      }
    }
  }

  /// Turns the sorted distances into sums. Returns a bit for each pair that may improve a level.
  HWY_INLINE std::uint64_t sum_and_test(std::int64_t i, std::int64_t first) {
    const Tag tag;
    const auto row = hn::Set(tag, static_cast<float>(i));
    std::uint64_t bits = 0;
    for (int at = 0; at < width; at += lanes) {
      const auto column = hn::Add(hn::Set(tag, static_cast<float>(first + at)), hn::Iota(tag, 0));
      auto sum = hn::Zero(tag);
      auto admits = hn::Lt(sum, sum);
      std::int64_t own = i;
      std::int64_t other = first + at;
      for (Lows& level : lows_) {
        sum = hn::Add(sum, hn::Load(tag, level.lane + at));
        hn::Store(sum, tag, level.lane + at);
        admits = hn::Or(admits, hn::And(hn::Le(sum, hn::Set(tag, rows_.sums[own])),
                                        hn::Lt(column, hn::Set(tag, rows_.until[own]))));
        admits = hn::Or(admits, hn::And(hn::Le(sum, hn::LoadU(tag, &columns_.sums[other])),
                                        hn::Lt(row, hn::LoadU(tag, &columns_.until[other]))));
        own += rows_.pitch;
        other += columns_.pitch;
      }
      bits |= bits_of(tag, admits) << at;
    }
    return bits;
  }

  // The likeliest pair goes first, as it usually rules out the others.
  HWY_NOINLINE void examine(std::int64_t i, std::int64_t first, std::uint64_t suspects) {
    const float* totals = lows_.back().lane;
    int likeliest = std::countr_zero(suspects);
    for (std::uint64_t rest = suspects; rest != 0; rest &= rest - 1) {
      if (const int lane = std::countr_zero(rest); totals[lane] < totals[likeliest])
        likeliest = lane;
    }
    settle(i, first + likeliest, likeliest);
    for (suspects ^= std::uint64_t{1} << likeliest; suspects != 0; suspects &= suspects - 1) {
      const int lane = std::countr_zero(suspects);
      bool is_admitted = false;
      for (std::int32_t level = 0; level < rule_.count; ++level)
        is_admitted |= admits(level, i, first + lane, lows_[level].lane[lane]);
      if (is_admitted) settle(i, first + lane, lane);
    }
  }

  [[nodiscard]] HWY_INLINE bool admits(std::int32_t level, std::int64_t i, std::int64_t j,
                                       float sum) const {
    return rows_.admits(level, i, sum, j) || columns_.admits(level, j, sum, i);
  }

  HWY_INLINE void settle(std::int64_t i, std::int64_t j, int lane) {
    if (rank(i, j, lane, false)) rank(i, j, lane, true);
  }

  /// Offers the pair to each level whose key is known. Returns whether any other might have won.
  HWY_NOINLINE bool rank(std::int64_t i, std::int64_t j, int lane, bool measures) {
    for (std::int32_t c = 0; c < rule_.count; ++c) {
      kernels::Walk walk = walks_[c].get(lane);
      if (Normalize) walk.scale = 1;
      distances_[c] =
          !measures && is_sound(walk, metric()) ? walked_distance(walk) : measure(c, i, j, lane);
    }
    for (const auto [low, high] : network_) {
      const double least = kernels::min(distances_[low], distances_[high]);
      distances_[high] = kernels::max(distances_[low], distances_[high]);
      distances_[low] = least;
    }
    const double accuracy = sound_accuracy(metric());
    double sum = 0;
    bool is_in_doubt = false;
    for (std::int32_t level = 0; level < rule_.count; ++level) {
      sum += distances_[level];
      if (sum == HUGE_VAL || !admits(level, i, j, least_sum(metric(), sum, level))) continue;
      const double mean = sum / (level + 1);
      if (!measures && key_bound(metric(), rule_, mean, -accuracy) !=
                           key_bound(metric(), rule_, mean, accuracy)) {
        is_in_doubt = true;
        continue;
      }
      const std::uint64_t key = coarse_key(metric(), rule_, mean);
      offer(rows_, level, i, kernels::rank_of(key, j));
      offer(columns_, level, j, kernels::rank_of(key, i));
    }
    return is_in_doubt;
  }

  double measure(std::int32_t c, std::int64_t i, std::int64_t j, int lane) {
    const kernels::Side& a = rows_.side.channels[c];
    const kernels::Side& b = columns_.side.channels[c];
    if (kernels::is_unwalked(a.grade[i]) || kernels::is_unwalked(b.grade[j]))
      return kernels::unwalked_distance(a.grade[i], b.grade[j]);
    const double distance = cpu::measure_pair(settings_.metric, a, i, b, j);
    walks_[c].set(lane, fresh_walk(metric(), distance));
    return distance;
  }

  HWY_INLINE void offer(PreparedSide& side, std::int32_t level, std::int64_t i,
                        std::uint64_t rank) const {
    if (rank >= side.rank(level, i)) return;
    side.rank(level, i) = rank;
    side.set_limit(settings_, level, i);
  }

  const join::Settings& settings_;
  kernels::ChannelRule rule_;
  const join::ChannelTile& tile_;
  kernels::Layout layout_;
  std::vector<kernels::Exchange> network_;
  PreparedSide rows_;
  PreparedSide columns_;
  // One of each for each channel.
  std::vector<Walks> walks_;
  std::vector<Lows> lows_;
  std::vector<double> distances_;
};

}  // namespace

void search_channels(const join::Settings& settings, const join::ChannelTile& tile) {
  settings.metric.normalize ? ChannelWalker<true>(settings, tile).run()
                            : ChannelWalker<false>(settings, tile).run();
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {
namespace {

HWY_EXPORT(search_channels);

class CpuChannelSearcher final : public join::ChannelSearcher {
 public:
  explicit CpuChannelSearcher(const join::Settings& settings) : settings_(settings) {}
  void search(const join::ChannelTile& tile) override {
    HWY_DYNAMIC_DISPATCH(search_channels)(settings_, tile);
  }

 private:
  join::Settings settings_;
};

}  // namespace

std::unique_ptr<join::ChannelSearcher> make_channel_searcher(const join::Settings& settings) {
  return std::make_unique<CpuChannelSearcher>(settings);
}

}  // namespace kalta::cpu
#endif
