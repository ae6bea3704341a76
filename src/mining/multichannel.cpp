#include "kalta/multichannel.hpp"

#include <algorithm>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/mining/channels.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/host_memory.hpp"
#include "core/numbers.hpp"
#include "mining/channel_order.hpp"
#include "mining/tape.hpp"
#include "profile/request.hpp"

namespace kalta {
namespace {

using cpu::group_size;
using mining::Tape;

constexpr mining::Operation multichannel_call{"multichannel_profile"};
constexpr std::int64_t most_channels = 1024;

/// Batcher's odd-even merge sort of the places from `first` to `end`.
std::vector<cpu::Exchange> sorting_network(int first, int end, bool descending) {
  std::vector<cpu::Exchange> network;
  const int size = end - first;
  for (int run = 1; run < size; run *= 2) {
    for (int gap = run; gap > 0; gap /= 2) {
      for (int base = gap % run; base + gap < size; base += 2 * gap) {
        for (int i = base; i < std::min(base + gap, size - gap); ++i) {
          if (i / (2 * run) != (i + gap) / (2 * run)) continue;
          network.push_back(
              {first + i + (descending ? gap : 0), first + i + (descending ? 0 : gap)});
        }
      }
    }
  }
  return network;
}

/// The nearest so far of the slots from `first` on, for each number of channels in turn.
struct Nearest {
  std::int64_t first = 0;
  std::int64_t slots = 0;
  /// Means, in the engine's units.
  std::vector<double> distance;
  /// Positions, or -1 for one that a tile has not improved.
  std::vector<std::int64_t> index;

  Nearest() = default;
  Nearest(std::int64_t first, std::int64_t end, std::int64_t channels)
      : first(first),
        slots(end - first),
        distance(slots * channels, infinity),
        index(slots * channels, -1) {}

  [[nodiscard]] std::int64_t at(std::int64_t level, std::int64_t slot) const {
    return level * slots + slot - first;
  }
};

struct Problem {
  /// Those that must be included come first.
  std::vector<Tape> tapes;
  std::vector<cpu::Steps> steps;
  std::vector<cpu::Exchange> network;

  [[nodiscard]] std::int64_t channels() const { return std::ssize(tapes); }
};

/// A run of rows and a run of lags. It works on its own copy of the nearest so far.
class Tile final : public cpu::ChannelExaminer {
 public:
  struct Extent {
    std::int64_t first_row, end_row, first_lag, end_lag;
  };

  Tile(const Problem& problem, const Extent& extent, const Nearest& so_far)
      : problem_(problem),
        extent_(extent),
        rows_(copy(so_far, extent.first_row, extent.end_row)),
        columns_(copy(so_far, std::max<std::int64_t>(extent.first_row - extent.end_lag, 0),
                      extent.end_row - extent.first_lag)),
        distances_(problem.channels()) {}

  void search(detail::Monitor& monitor) {
    for (std::int64_t lag = extent_.first_lag; lag < extent_.end_lag; lag += group_size) {
      monitor.poll();
      walks_.assign(problem_.channels(), {});
      cpu::walk_channels(
          {problem_.tapes.front().metric().normalize != 0, problem_.steps, problem_.network,
           rows_.ceilings(), columns_.ceilings(), extent_.first_row, extent_.end_row, lag},
          walks_, *this);
    }
  }

  void merge_into(Nearest& all) const {
    for (const Nearest* part : {&rows_.nearest, &columns_.nearest}) {
      for (std::int64_t level = 0; level < problem_.channels(); ++level) {
        for (std::int64_t slot = part->first; slot < part->first + part->slots; ++slot) {
          const std::int64_t from = part->at(level, slot);
          const std::int64_t to = all.at(level, slot);
          if (part->distance[from] >= all.distance[to]) continue;
          all.distance[to] = part->distance[from];
          all.index[to] = part->index[from];
        }
      }
    }
  }

  void examine(std::int64_t row, std::int64_t column, int lane) override {
    for (std::int64_t c = 0; c < problem_.channels(); ++c) {
      distances_[c] =
          problem_.tapes[c].resolve(row, column, walks_[c].sum[lane], walks_[c].error[lane]);
    }
    for (const auto [low, high] : problem_.network) {
      const double least = std::min(distances_[low], distances_[high]);
      distances_[high] = std::max(distances_[low], distances_[high]);
      distances_[low] = least;
    }
    double sum = 0;
    for (std::int64_t level = 0; level < problem_.channels(); ++level) {
      sum += distances_[level];
      const double mean = sum / static_cast<double>(level + 1);
      offer(rows_, level, row, column, mean);
      offer(columns_, level, column, row, mean);
    }
  }

 private:
  struct Side {
    Nearest nearest;
    /// What the sum of the channels' distances must be under.
    std::vector<double> ceiling;

    [[nodiscard]] cpu::Ceilings ceilings() const {
      return {ceiling.data(), nearest.first, nearest.slots};
    }
  };

  [[nodiscard]] double ceiling_of(double mean, std::int64_t level) const {
    const double limit = problem_.tapes.front().to_beat(mean);
    // A plain square below this floor may have underflowed.
    return limit < 0 ? -1 : std::max(limit, 0x1p-400) * static_cast<double>(level + 1);
  }

  [[nodiscard]] Side copy(const Nearest& all, std::int64_t first, std::int64_t end) const {
    Side side{{first, end, problem_.channels()}};
    side.ceiling.reserve(side.nearest.distance.size());
    for (std::int64_t level = 0; level < problem_.channels(); ++level) {
      for (std::int64_t slot = first; slot < end; ++slot) {
        const double mean = all.distance[all.at(level, slot)];
        side.nearest.distance[side.nearest.at(level, slot)] = mean;
        side.ceiling.push_back(ceiling_of(mean, level));
      }
    }
    return side;
  }

  void offer(Side& side, std::int64_t level, std::int64_t slot, std::int64_t other, double mean) {
    const std::int64_t at = side.nearest.at(level, slot);
    if (!(mean < side.nearest.distance[at])) return;
    side.nearest.distance[at] = mean;
    side.nearest.index[at] = other - Tape::lead;
    side.ceiling[at] = ceiling_of(mean, level);
  }

  const Problem& problem_;
  Extent extent_;
  Side rows_;
  Side columns_;
  std::vector<cpu::Walks> walks_;
  std::vector<double> distances_;
};

/// Tiles run in waves, each of which starts from what the waves before it found. Neither depends on
/// the number of threads. It advances the monitor by the number of pairs.
Nearest search_tiles(const Problem& problem, std::int64_t exclusion, detail::Monitor& monitor) {
  const std::int64_t slots = problem.tapes.front().slots();
  // A tile starts its walks by measuring, which costs as much as about `window` rows.
  const std::int64_t height = std::max<std::int64_t>(2048, 8 * problem.tapes[0].metric().window);
  const std::int64_t lags = 32 * group_size;
  const std::size_t wave_size = std::clamp<std::int64_t>(slots / height, 4, 256);

  Nearest nearest(0, slots, problem.channels());
  std::vector<Tile::Extent> wave;
  const auto run_wave = [&] {
    std::vector<std::optional<Tile>> tiles(wave.size());
    cpu::for_each_piece(std::ssize(wave), 1, [&](std::int64_t t, std::int64_t) {
      tiles[t].emplace(problem, wave[t], nearest).search(monitor);
      monitor.advance(static_cast<double>((wave[t].end_row - wave[t].first_row) * lags));
    });
    for (const std::optional<Tile>& tile : tiles) tile->merge_into(nearest);
    wave.clear();
  };
  for (std::int64_t lag = exclusion + 1; lag < slots - Tape::lead; lag += lags) {
    for (std::int64_t row = Tape::lead + lag; row < slots; row += height) {
      wave.push_back({row, std::min(row + height, slots), lag, lag + lags});
      if (wave.size() == wave_size) run_wave();
    }
  }
  run_wave();
  return nearest;
}

Problem prepare(const BatchView& channels, std::int64_t window, const MultichannelOptions& options,
                detail::Monitor& monitor) {
  const std::vector<std::int64_t> order =
      mining::included_first(multichannel_call, channels.size(), options.include);
  Problem problem{
      .tapes = std::vector(order.size(), Tape(window, options.normalize, options.skip_constant)),
      .network = sorting_network(static_cast<int>(options.include.size()),
                                 static_cast<int>(order.size()), options.discords)};
  cpu::for_each_piece(channels.size(), 1, [&](std::int64_t c, std::int64_t) {
    monitor.poll();
    const SeriesView channel = channels[order[c]];
    Tape::check_sizes(multichannel_call, channel);
    std::vector<double> values;
    Tape::convert(channel, Tape::origin_of(channel), values);
    problem.tapes[c].append(values);
  });
  for (const Tape& tape : problem.tapes) problem.steps.push_back(tape.steps());
  return problem;
}

}  // namespace

MultichannelProfile multichannel_profile(const BatchView& channels, std::int64_t window,
                                         const MultichannelOptions& options,
                                         const Execution& execution) {
  multichannel_call.require_channels("series", channels);
  if (channels.size() > most_channels) {
    multichannel_call.refuse(
        "there are {} channels of {} points; use at most {}, with a row for each", channels.size(),
        channels.longest(), most_channels);
  }
  const profile::Request request{{channels[0]}, window, {.exclusion = options.exclusion}};
  multichannel_call.delegate([&] { request.validate(); });
  multichannel_call.require_cpu(execution);
  detail::require_host_memory(multichannel_call.name,
                              160.0 * static_cast<double>(channels.total_length()),
                              "use fewer channels or a shorter series");
  detail::Monitor monitor(multichannel_call.name, execution, request.cells());

  MultichannelProfile found{.skip_constant = options.skip_constant,
                            .include = options.include,
                            .discords = options.discords};
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    const Problem problem = prepare(channels, window, options, monitor);
    const Nearest nearest = search_tiles(problem, *request.exclusion(), monitor);
    for (std::int64_t level = 0; level < channels.size(); ++level) {
      const std::int64_t first = nearest.at(level, Tape::lead);
      const std::int64_t end = nearest.at(level, nearest.slots);
      found.profiles.push_back(
          {.distance = {nearest.distance.begin() + first, nearest.distance.begin() + end},
           .index = {nearest.index.begin() + first, nearest.index.begin() + end},
           .window = window,
           .normalize = options.normalize,
           .exclusion = request.exclusion(),
           .device = "cpu"});
      for (double& distance : found.profiles.back().distance) distance *= problem.tapes[0].unit();
    }
  });
  monitor.finish();
  return found;
}

}  // namespace kalta
