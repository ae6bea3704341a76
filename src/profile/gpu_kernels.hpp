#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/profile/launch.h"
#include "profile/noise.hpp"

namespace kalta::profile {

/// No GPU block is wider.
inline constexpr std::int32_t widest_gpu_block = 512;
static_assert(widest_gpu_block + 2 * kernels::STEP_GROUP <= kernels::LEAD_WINDOWS);

/// See kernels/profile/gpu_sweep.h and gpu_settle.h. The last four are the screen's, which only
/// CUDA has.
enum class GpuKernel {
  prepare,
  pool,
  sweep,
  bound,
  sift,
  settle,
  freeze,
  walk,
  cores,
  bars,
  screen,
  follow
};

/// Which build of `prepare`, `pool` and `sweep` to run.
struct Variant {
  Arithmetic arithmetic = Arithmetic::float32;
  bool normalize = true;
};

/// One buffer on a CUDA or OpenCL device, and the kernels that work in it. Calls take effect in
/// order, and belong to the thread that made the object.
class GpuKernels {
 public:
  GpuKernels() = default;
  GpuKernels(const GpuKernels&) = delete;
  GpuKernels& operator=(const GpuKernels&) = delete;
  virtual ~GpuKernels() = default;

  /// The size of a group, but for the tensor-core sweep and the screen.
  [[nodiscard]] virtual std::int32_t lanes() const = 0;
  [[nodiscard]] virtual bool has_tensor_cores() const = 0;

  virtual void write(std::int64_t offset, std::span<const std::byte> from) = 0;
  virtual void read(std::int64_t offset, std::span<std::byte> to) = 0;
  virtual void launch(GpuKernel kernel, Variant variant, std::int64_t groups,
                      const kernels::Launch& launch) = 0;
};

}  // namespace kalta::profile
