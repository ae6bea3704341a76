#pragma once

#include <span>
#include <vector>

#include "kalta/device.hpp"
#include "kernels/catalog.hpp"

namespace kalta::kernels {

/// The series of one launch, end to end.
struct Batch {
  KernelId kernel;
  std::span<const double> parameters;
  std::vector<double> values;
  /// Those of each series, then the totals.
  std::vector<Offsets> offsets = {Offsets{}};
  std::span<double> out;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
};

// Each fills batch.out.
void run_on_cpu(const Batch& batch, const Device& device, int threads);
void run_on_cuda(const Batch& batch, const Device& device);
void run_on_opencl(const Batch& batch, const Device& device);

}  // namespace kalta::kernels
