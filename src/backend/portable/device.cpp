#include "backend/portable/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "backend/memory.hpp"
#include "backend/opencl/runtime.hpp"
#include "kalta/error.hpp"
#include "kernels/team.h"

namespace kalta::kernels {

Device choose_single_device(std::string_view operation, const Execution& execution,
                            const detail::JobCost& cost) {
  if (execution.device.members().size() > 1) {
    throw DeviceUnavailable(fmt::format("{}: it runs on one device at a time; choose one of {}",
                                        operation, execution.device.id()));
  }
  return detail::choose_device(execution.device, cost);
}

std::int64_t most_bytes(const Device& device) {
  if (device.backend() == Backend::cpu) return device.memory_bytes();
  const std::int64_t budget = detail::memory_budget_bytes(device);
  if (device.backend() == Backend::cuda) return budget;
  return std::min<std::int64_t>(budget, opencl::Runtime::of(device).limits().max_buffer_bytes);
}

int usable_threads(const Execution& execution) {
  const int units = execution.device.compute_units();
  return execution.threads > 0 ? std::min(execution.threads, units) : units;
}

OpenclTeam opencl_team(const Device& device) {
  // A CPU runs a group's lanes on one thread, so more of them only add barriers, which take its
  // compiler minutes in a large kernel.
  const std::size_t most = std::bit_floor(opencl::Runtime::of(device).limits().max_lanes);
  const std::size_t lanes = device.is_gpu() ? std::min<std::size_t>(max_team_size, most) : 1;
  return {lanes, fmt::format("-DKALTA_LANES={}", lanes)};
}

}  // namespace kalta::kernels
