#include "backend/join/gpu_arena.hpp"

#include <algorithm>
#include <utility>

#include "backend/join/gpu_kernels.hpp"

namespace kalta::join {

using kernels::STEP_GROUP;

kernels::Cores GpuArena::take_cores(std::int32_t count, std::int32_t features) {
  return {.features = take<std::uint16_t>(std::int64_t{count} * features),
          .summaries = take<kernels::CoreSummary>(count),
          .thresholds = take<std::array<float, 4>>(count),
          .tallies = take<std::uint32_t>(count)};
}

GpuArena::GpuArena(const Settings& settings) {
  const std::int64_t windows = settings.longest_side + kernels::LEAD_WINDOWS;
  for (kernels::SideOffsets& side : sides) {
    side = {.value = take<double>(windows + settings.metric.window),
            .mean = take<double>(windows),
            .norm = take<double>(windows),
            .noise = take<double>(windows / kernels::NOISE_BLOCK + 1),
            .grade = take<std::uint8_t>(windows),
            .ranks = take<std::uint64_t>(windows * settings.k),
            .cutoffs = take<std::uint64_t>(windows)};
  }
  launch.row_operands = take<kernels::Operand>(row_operands(windows, settings.reach.height));
  launch.column_operands = take<kernels::Operand>(STEP_GROUP * column_pitch(windows));
  launch.thresholds = take<double>(2 * STEP_GROUP * column_pitch(windows));
  launch.demands = take<double>(STEP_GROUP * column_pitch(windows));
  launch.strips = take<std::int32_t>(windows / STEP_GROUP + kernels::TENSOR_STRIPS);
  launch.capacity = settings.tallies() ? 1 : 8 * windows;
  launch.suspects = take<kernels::Suspect>(launch.capacity);
  if (lets_suspects_wait(settings)) launch.sifted = take<kernels::Suspect>(launch.capacity);
  launch.cells = take<std::int64_t>(settings.cells);
  launch.counters = take<kernels::Counters>(1);
  if (settings.screens.empty()) return;

  std::int32_t rows = 0;
  std::int32_t columns = 0;
  // With a long window, more hits would make a launch too long. A whole block always fits.
  std::int64_t hits = std::min(16 * windows, (std::int64_t{1} << 33) / settings.metric.window);
  for (const ScreenPlan& plan : settings.screens) {
    rows = std::max(rows, plan.row_cores(windows));
    columns = std::max(columns, plan.column_cores(windows));
    hits = std::max(
        hits, std::int64_t{screen_block_rows(plan.features)} * screen_band_columns(plan.features));
  }
  const std::int32_t features = settings.screens.front().features;
  launch.screen = {.rows = take_cores(rows, features),
                   .columns = take_cores(columns, features),
                   .hits = take<kernels::Suspect>(hits),
                   .capacity = hits};
}

std::int64_t GpuArena::row_operands(std::int64_t windows, std::int64_t height) {
  return windows + height + kernels::STAGED_STEPS;
}

std::int64_t GpuArena::column_pitch(std::int64_t windows) {
  return (windows + widest_gpu_block + kernels::STAGED_STEPS) / STEP_GROUP + 1;
}

}  // namespace kalta::join
