#include "backend/join/gpu_channels.hpp"

#include <chrono>
#include <utility>

#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

class GpuChannelSearcher final : public ChannelSearcher {
 public:
  GpuChannelSearcher(std::unique_ptr<GpuKernels> kernels, const Settings& settings)
      : kernels_(std::move(kernels)), launch_(ChannelArena(settings).launch) {
    kernels_->write_array(launch_.network, sorting_network(launch_.rule).data(), launch_.exchanges);
  }

  void search(const ChannelTile& tile) override {
    load(tile.sides[0], launch_.rows);
    load(tile.sides[1], launch_.columns);
    // A launch takes as long as its slowest lane, however few there are.
    launch_.layout =
        tile.layout(std::clamp(2 * launch_.metric.window, 256, 2048), kernels_->lanes());
    launch_.least_diagonal = tile.least_diagonal;
    launch_.strips = tile.strips(launch_.layout);
    kernels_->launch_lanes(GpuKernel::prepare_channel, places(), launch_);
    walk_all();
    store(tile.sides[0], launch_.rows);
    store(tile.sides[1], launch_.columns);
  }

 private:
  [[nodiscard]] std::int64_t places() const { return 2 * launch_.pitch * launch_.rule.count; }

  void load(const ChannelSide& side, kernels::ChannelOffsets& at) {
    at.size = side.size();
    for (std::int64_t c = 0; c < launch_.rule.count; ++c) {
      const Side& channel = side.channels[c];
      const std::int64_t first = c * launch_.pitch;
      kernels_->write_array(at.value + 8 * c * launch_.value_pitch, channel.value,
                            at.size + launch_.metric.window - 1);
      kernels_->write_array(at.mean + 8 * first, channel.mean, at.size);
      kernels_->write_array(at.norm + 8 * first, channel.norm, at.size);
      kernels_->write_array(at.grade + first, channel.grade, at.size);
      kernels_->write_array(at.ranks + 8 * first, &side.ranks[c * at.size], at.size);
    }
  }

  void store(const ChannelSide& side, const kernels::ChannelOffsets& at) {
    for (std::int64_t c = 0; c < launch_.rule.count; ++c) {
      kernels_->read_array(at.ranks + 8 * c * launch_.pitch, &side.ranks[c * at.size], at.size);
    }
  }

  // Limits are frozen within a launch, so each launch is at most twice all those before it.
  void walk_all() {
    const bool is_few = launch_.rule.count <= kernels::FEW_CHANNELS;
    const std::int64_t width = launch_.layout.width;
    const std::int64_t items = launch_.strips * launch_.layout.blocks;
    const double item_steps = static_cast<double>(width * launch_.rule.count) *
                              (launch_.metric.window + 4.0 * launch_.layout.height);
    double affordable = kernels_->steps_a_launch() / item_steps;
    for (launch_.first_item = 0; launch_.first_item < items;) {
      runtime::poll();
      const std::int64_t size =
          std::min({static_cast<std::int64_t>(std::max(affordable, 1.0)),
                    std::max(2 * launch_.first_item, launch_.strips), items - launch_.first_item,
                    is_few ? items : launch_.lanes / width});
      const auto began = std::chrono::steady_clock::now();
      kernels_->launch_lanes(GpuKernel::limit_level, places(), launch_);
      kernels_->launch_lanes(is_few ? GpuKernel::walk_few_channels : GpuKernel::walk_many_channels,
                             size * width, launch_);
      kernels_->finish();
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
      // A lane may take long by itself, and fewer of them would then be no quicker.
      affordable = std::max(static_cast<double>(size) * longest_launch_seconds / took.count(),
                            16.0 * kernels_->device().compute_units());
      launch_.first_item += size;
    }
  }

  std::unique_ptr<GpuKernels> kernels_;
  kernels::ChannelLaunch launch_;
};

}  // namespace

ChannelArena::ChannelArena(const Settings& settings) {
  const std::int64_t channels = settings.channels.count;
  launch.metric = settings.metric;
  launch.rule = settings.channels;
  launch.pitch = settings.longest_side + kernels::LEAD_WINDOWS;
  launch.value_pitch = launch.pitch + settings.metric.window;
  const std::int64_t places = channels * launch.pitch;
  for (kernels::ChannelOffsets* side : {&launch.rows, &launch.columns}) {
    *side = {.value = take<double>(channels * launch.value_pitch),
             .mean = take<double>(places),
             .norm = take<double>(places),
             .grade = take<std::uint8_t>(places),
             .p = take<double>(places),
             .q = take<double>(places),
             .fall = take<double>(places),
             .ranks = take<std::uint64_t>(places),
             .limits = take<kernels::LevelLimit>(places)};
  }
  if (channels <= kernels::FEW_CHANNELS) return;
  launch.exchanges = std::ssize(sorting_network(settings.channels));
  launch.network = take<kernels::Exchange>(launch.exchanges);
  launch.lanes = std::min<std::int64_t>(4 * launch.pitch, 1 << 17);
  launch.walks = take<kernels::Walk>(channels * launch.lanes);
  launch.distances = take<double>(channels * launch.lanes);
  launch.lows = take<float>(channels * launch.lanes);
}

std::unique_ptr<ChannelSearcher> make_gpu_channel_searcher(std::unique_ptr<GpuKernels> kernels,
                                                           const Settings& settings) {
  return std::make_unique<GpuChannelSearcher>(std::move(kernels), settings);
}

}  // namespace kalta::join
