#pragma once

#include <limits>

#include "kalta/device.hpp"

namespace kalta::detail {

/// What a job would take on each back end once its driver is running, transfers included. The GPU
/// figures are for an H100, and are scaled to the GPUs that are found. Infinity means that the
/// operation does not run there.
struct JobCost {
  /// On the threads that the job may use.
  double cpu_seconds = 0;
  double cuda_seconds = std::numeric_limits<double>::infinity();
  double opencl_seconds = std::numeric_limits<double>::infinity();
  /// Whether float64 arithmetic sets the pace, which is up to 32 times slower on consumer GPUs.
  bool fp64_bound = true;
};

/// Returns `requested` unless it is "auto". Then returns the single device that would finish first,
/// counting the start of a cold driver, and touches no driver that could not win. Of OpenCL's
/// devices it considers only GPUs with fp64 that CUDA does not serve.
Device choose_device(const Device& requested, const JobCost& cost);

}  // namespace kalta::detail
