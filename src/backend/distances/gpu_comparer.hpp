#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "backend/distances/comparer.hpp"

namespace kalta::distances {

/// A kernel's buffers, in the order of its parameters.
enum class Slot { units, row_extents, rows, panel_extents, panels, twiddles, scratch, out };
inline constexpr std::size_t slot_count = 8;

/// One comparison's kernel and buffers on CUDA or OpenCL.
class GpuKernel {
 public:
  virtual ~GpuKernel() = default;

  /// The lanes that one of its threads holds.
  [[nodiscard]] virtual std::int64_t pack_size() const = 0;
  /// Leaves the buffer's contents undefined.
  virtual void resize(Slot slot, std::size_t bytes) = 0;
  virtual void write(Slot slot, std::span<const std::byte> from) = 0;
  virtual void read(Slot slot, std::span<std::byte> to) = 0;
  /// Returns when the kernel has finished.
  virtual void run(const PairLaunch& launch) = 0;
};

std::unique_ptr<GpuKernel> make_cuda_kernel(const Device& device, int comparison);
std::unique_ptr<GpuKernel> make_opencl_kernel(const Device& device, int comparison);

std::unique_ptr<Comparer> make_gpu_comparer(std::unique_ptr<GpuKernel> kernel, const Device& device,
                                            Comparison comparison, std::string_view operation,
                                            runtime::Monitor& monitor);

}  // namespace kalta::distances
