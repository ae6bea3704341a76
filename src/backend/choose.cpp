#include "backend/choose.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "backend/driver.hpp"
#include "kalta/error.hpp"

namespace kalta::backend {
namespace {

/// How many times longer than an H100 SXM a GPU takes, by its nominal throughput.
double slowdown(const Gpu& gpu, bool fp64_bound) {
  constexpr double h100_unit_ghz = 132 * 1.98;
  constexpr double h100_fp64_ratio = 2;
  const double by_size = h100_unit_ghz / std::max(gpu.compute_units * gpu.clock_ghz, 1.0);
  return fp64_bound ? by_size * gpu.fp64_ratio / h100_fp64_ratio : by_size;
}

std::vector<Gpu> gpus_or_none(const Driver& driver) {
  try {
    return driver.gpus();
  } catch (const Error&) {
    return {};  // The user can ask why_unavailable for the reason.
  }
}

}  // namespace

Device choose_device(const Device& requested, const JobCost& cost) {
  if (!requested.is_auto()) return requested;
  std::string winner = "cpu";
  double least_seconds = cost.cpu_seconds;
  bool has_nvidia = false;
  for (const Driver* driver : drivers()) {
    if (!(cost.gpu_seconds + driver->start_seconds() < least_seconds)) continue;
    const bool nvidia_is_served = has_nvidia;
    for (const Gpu& gpu : gpus_or_none(*driver)) {
      if (gpu.is_nvidia && nvidia_is_served) continue;
      has_nvidia = has_nvidia || gpu.is_nvidia;
      const double seconds =
          cost.gpu_seconds * slowdown(gpu, cost.fp64_bound) + gpu.warm_up_seconds;
      if (seconds < least_seconds) {
        least_seconds = seconds;
        winner = gpu.id;
      }
    }
  }
  return winner;
}

void run_on_chosen(const Execution& execution, const JobCost& cost,
                   const std::function<void(const Execution&)>& work) {
  if (!execution.device.is_auto()) return work(execution);
  Execution placed = execution;
  placed.device = choose_device(execution.device, cost);
  if (placed.device.backend() == Backend::cpu) return work(placed);

  double furthest = 0;
  if (execution.on_progress) {
    placed.on_progress = [&](Progress progress) {
      progress.fraction = furthest = std::max(furthest, progress.fraction);
      execution.on_progress(progress);
    };
  }
  std::string reason;
  try {
    return work(placed);
  } catch (const DeviceError& error) {
    reason = error.what();
  } catch (const DeviceUnavailable& error) {
    reason = error.what();
  }
  if (execution.on_warning)
    execution.on_warning(
        fmt::format("{} failed, so the CPU does the work: {}", placed.device.id(), reason));
  placed.device = "cpu";
  work(placed);
}

void require_single_device(std::string_view operation, const Device& device) {
  if (device.members().size() == 1) return;
  throw DeviceUnavailable(
      fmt::format("{}: it runs on one device at a time; choose one of {}", operation, device.id()));
}

}  // namespace kalta::backend
