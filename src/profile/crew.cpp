#include "profile/crew.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "backend/choose.hpp"
#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/sweep.hpp"
#include "backend/memory.hpp"
#include "kalta/error.hpp"
#include "profile/gpu_arena.hpp"
#include "profile/gpu_kernels.hpp"
#include "profile/gpu_searcher.hpp"
#include "profile/tiles.hpp"

namespace kalta::profile {
namespace {

// Cells a second at window 256, rounded down from docs/performance.md.
constexpr double core_speed = 8e9;
constexpr double cuda_speed = 4e12;
constexpr double opencl_speed = 3e12;
constexpr double h100_multiprocessors = 132;
/// Allocating, and the launches of even the smallest tile.
constexpr double gpu_overhead_seconds = 0.03;

/// The pairs of the smallest job that repays a screen's launches.
constexpr double least_screened = 0x1p27;

/// Ranks have room for a side of twice this.
constexpr std::int64_t longest_side = 1 << 20;
constexpr std::int64_t shortest_side = 1 << 10;
/// Keeps a worker's memory in bounds when windows have many neighbours.
constexpr std::int64_t most_side_ranks = 1 << 22;
/// The operands of so many columns fit in a core's second-level cache.
constexpr std::int64_t cached_side = 1 << 15;

int cpu_threads(const Device& device, int threads) {
  int count = 1;
  cpu::run_in_arena(device, threads, [&] { count = cpu::thread_count(); });
  return count;
}

/// Strips of a few windows' length make starting a diagonal cheap, and longer ones add only error.
std::int32_t strip_height(std::int64_t window, std::int64_t rows) {
  const std::int64_t tallest = std::max<std::int64_t>(1024, 2 * window);
  const std::int64_t height =
      std::min({std::clamp<std::int64_t>(4 * window, 256, tallest), rows, longest_side});
  return static_cast<std::int32_t>(height + kernels::STEP_GROUP - 1) / kernels::STEP_GROUP *
         kernels::STEP_GROUP;
}

Crew cpu_crew(const Device& device, Settings settings, int threads) {
  settings.longest_side = std::min(settings.longest_side,
                                   std::max(std::int64_t{8} * settings.reach.height, cached_side));
  return {device, settings, cpu_threads(device, threads), core_speed, 0.002};
}

Crew gpu_crew(const Device& device, Settings settings, double cells, Screening screening) {
  const bool is_worth_trying = screening == Screening::always ||
                               (screening == Screening::where_it_pays && cells >= least_screened);
  if (is_worth_trying && settings.reach.height >= shortest_height && can_screen(device)) {
    settings.screen = plan_screen(settings.metric);
  }
  const double speed = device.is_gpu() ? cuda_speed * device.compute_units() / h100_multiprocessors
                                       : 1e9 * device.compute_units();
  const std::int64_t budget = detail::memory_budget_bytes(device);
  // A second worker keeps the device busy while the first copies and merges.
  int workers = device.is_gpu() && cells / speed > 0.05 ? 2 : 1;
  while (workers * GpuArena(settings).bytes > budget) {
    if (settings.longest_side > shortest_side) {
      settings.longest_side =
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(settings.longest_side) / 2);
    } else if (--workers == 0) {
      throw InvalidArgument(fmt::format(
          "matrix_profile: {} may use {:.3g} GB, but a window of {} needs {:.3g} GB; raise the "
          "memory budget",
          device.id(), static_cast<double>(budget) / 1e9, settings.metric.window,
          static_cast<double>(GpuArena(settings).bytes) / 1e9));
    }
  }
  const double least_side = device.is_gpu() ? 128.0 * settings.metric.window : 0;
  return {device, settings, workers, speed / workers, 0.05, least_side * least_side};
}

}  // namespace

Device device_for(double cells, const Device& requested) {
  return detail::choose_device(requested,
                               {.cpu_seconds = cells / (core_speed * cpu::thread_count()),
                                .cuda_seconds = cells / cuda_speed + gpu_overhead_seconds,
                                .opencl_seconds = cells / opencl_speed + gpu_overhead_seconds,
                                .fp64_bound = false});
}

std::vector<Crew> plan_crews(const Join& join, const Execution& execution, const Tuning& tuning) {
  const Tile whole = whole_tile(join);
  const double cells = whole.cells();
  const std::vector<Device> members = device_for(cells, execution.device).members();
  const auto is_cpu = [](const Device& member) { return member.backend() == Backend::cpu; };
  const std::int64_t side = std::max(whole.rows.size(), whole.columns.size());
  const Settings settings{
      .metric = join.metric,
      .k = join.k,
      .reach = {strip_height(join.metric.window, side),
                std::ranges::all_of(members, is_cpu) ? cpu::widest_block : widest_gpu_block},
      .longest_side = std::min({side, longest_side, most_side_ranks / join.k})};

  std::vector<Crew> crews;
  for (const Device& member : members) {
    crews.push_back(is_cpu(member) ? cpu_crew(member, settings, execution.threads)
                                   : gpu_crew(member, settings, cells, tuning.screening));
  }
  return crews;
}

}  // namespace kalta::profile
