#include "join/device_share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "backend/cpu/join/sweep.hpp"
#include "backend/driver.hpp"
#include "backend/join/gpu_arena.hpp"
#include "backend/join/gpu_channels.hpp"
#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

// Cells a second at window 256, rounded down from docs/performance.md.
constexpr double core_speed = 8e9;
constexpr double h100_speed = 4e12;
constexpr double h100_multiprocessors = 132;
/// Allocating, and the launches of even the smallest tile.
constexpr double gpu_overhead_seconds = 0.03;

/// The pairs of the smallest job that repays a screen's launches.
constexpr double least_screened = 0x1p27;

/// Ranks have room for a side of twice this.
constexpr std::int64_t longest_side = 1 << 20;
constexpr std::int64_t shortest_side = 1 << 10;
/// Keeps a worker's memory in bounds when windows have many neighbors.
constexpr std::int64_t most_side_ranks = 1 << 22;
/// The operands of so many columns fit in a core's second-level cache.
constexpr std::int64_t cached_side = 1 << 15;

/// Strips of a few windows' length make starting a diagonal cheap, and longer ones add only error.
std::int32_t strip_height(std::int64_t window, std::int64_t rows) {
  const std::int64_t tallest = std::max<std::int64_t>(1024, 2 * window);
  const std::int64_t height =
      std::min({std::clamp<std::int64_t>(4 * window, 256, tallest), rows, longest_side});
  return static_cast<std::int32_t>(height + kernels::STEP_GROUP - 1) / kernels::STEP_GROUP *
         kernels::STEP_GROUP;
}

DeviceShare cpu_share(const Device& device, Settings settings, double cost, int threads) {
  constexpr double seconds_a_term = 1e-9;
  settings.longest_side = std::min(settings.longest_side,
                                   std::max(std::int64_t{8} * settings.reach.height, cached_side));
  return {
      .device = device,
      .settings = settings,
      .workers = runtime::usable_threads(device, threads),
      .speed = core_speed / cost,
      .least_tile_seconds = 0.002,
      .window_seconds = seconds_a_term * settings.metric.window * static_cast<double>(settings.k)};
}

std::int64_t gpu_bytes(const Settings& settings) {
  return settings.channels.count > 0 ? ChannelArena(settings).bytes : GpuArena(settings).bytes;
}

DeviceShare gpu_share(std::string_view operation, const Device& device, Settings settings,
                      double cells, double cost, const Tuning& tuning) {
  const backend::Driver& driver = backend::driver_of(device);
  const bool is_worth_trying =
      tuning.screening == Screening::always ||
      (tuning.screening == Screening::where_it_pays && cells >= least_screened);
  const bool keeps_nearest = !settings.tallies() && settings.channels.count == 0;
  if (keeps_nearest && is_worth_trying && settings.reach.height >= shortest_height &&
      driver.can_screen(device)) {
    settings.screens = plan_screens(settings.metric);
  }
  if (std::vector<ScreenPlan>& plans = settings.screens; tuning.screen_plan && !plans.empty()) {
    plans = {plans.at(std::min(*tuning.screen_plan, plans.size() - 1))};
  }
  const double speed =
      device.compute_units() * (device.is_gpu() ? h100_speed / h100_multiprocessors : 1e9) / cost;
  const std::int64_t budget = driver.most_bytes(device);
  // A second worker keeps the device busy while the first copies and merges.
  int workers = device.is_gpu() && cells / speed > 0.05 ? 2 : 1;
  while (workers * gpu_bytes(settings) > budget) {
    if (settings.longest_side > shortest_side) {
      settings.longest_side =
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(settings.longest_side) / 2);
    } else if (--workers == 0) {
      throw DeviceUnavailable(fmt::format(
          "{}: {} may use {:.3g} GB, but a window of {} needs {:.3g} GB; raise the memory budget",
          operation, device.id(), static_cast<double>(budget) / 1e9, settings.metric.window,
          static_cast<double>(gpu_bytes(settings)) / 1e9));
    }
  }
  const double least_side = device.is_gpu() ? 128.0 * settings.metric.window : 0;
  return {.device = device,
          .settings = settings,
          .workers = workers,
          .speed = speed / workers,
          .least_tile_seconds = 0.05,
          .least_tile_cells = least_side * least_side,
          .turn = std::make_shared<std::mutex>()};
}

}  // namespace

backend::JobCost cost_of(double cells, const Demands& demands) {
  return {.cpu_seconds = demands.cost * cells / (core_speed * runtime::thread_count()),
          .gpu_seconds = demands.cost * cells / h100_speed + gpu_overhead_seconds,
          .fp64_bound = demands.cost > 1};
}

std::vector<DeviceShare> plan_shares(std::string_view operation, const Join& join,
                                     const Demands& demands, double cells, const Execution& placed,
                                     const Tuning& tuning) {
  const std::vector<Device> members = placed.device.members();
  const auto is_cpu = [](const Device& member) { return member.backend() == Backend::cpu; };
  const std::int64_t side = std::max(join.a().size(), join.b().size()) - kernels::LEAD_WINDOWS;
  const Settings settings{
      .metric = join.metric,
      .k = demands.k,
      .reach = {strip_height(join.metric.window, side),
                std::ranges::all_of(members, is_cpu) ? cpu::widest_block : widest_gpu_block},
      .longest_side = std::min(
          {side, longest_side,
           std::max(most_side_ranks / (demands.k + 4 * demands.channels.count), shortest_side)}),
      .tally = demands.tally,
      .cells = demands.cells,
      .channels = demands.channels};

  std::vector<DeviceShare> shares;
  for (const Device& member : members) {
    shares.push_back(is_cpu(member)
                         ? cpu_share(member, settings, demands.cost, placed.threads)
                         : gpu_share(operation, member, settings, cells, demands.cost, tuning));
  }
  return shares;
}

}  // namespace kalta::join
