#pragma once

#include <functional>
#include <limits>
#include <string_view>

#include "kalta/execution.hpp"

namespace kalta::backend {

/// What a job would take once a driver is running, transfers included.
struct JobCost {
  /// On the threads that the job may use.
  double cpu_seconds = 0;
  /// On an H100. It is scaled to the GPUs that are found.
  double gpu_seconds = std::numeric_limits<double>::infinity();
  /// Whether float64 arithmetic sets the pace, which is up to 32 times slower on consumer GPUs.
  bool fp64_bound = true;
};

/// Returns `requested` unless it is "auto". Then returns the single device that would finish first,
/// counting the start of a cold driver, and touches no driver that could not win. Of OpenCL's
/// devices it considers only GPUs with fp64 that CUDA does not serve.
Device choose_device(const Device& requested, const JobCost& cost);

/// Calls `work` with that device. If "auto" chose a GPU and it fails, warns and calls `work` again
/// with the CPU.
void run_on_chosen(const Execution& execution, const JobCost& cost,
                   const std::function<void(const Execution& placed)>& work);

/// Throws DeviceUnavailable for a list of devices.
void require_single_device(std::string_view operation, const Device& device);

}  // namespace kalta::backend
