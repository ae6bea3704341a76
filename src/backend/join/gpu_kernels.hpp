#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "backend/join/geometry.hpp"
#include "backend/join/precision.hpp"
#include "kalta/device.hpp"
#include "kernels/join/launch.h"
#include "kernels/join/table.h"

namespace kalta::join {

/// No GPU block is wider.
inline constexpr std::int32_t widest_gpu_block = 512;
static_assert(widest_gpu_block + 2 * kernels::STEP_GROUP <= kernels::LEAD_WINDOWS);

/// A launch cannot be interrupted, and a display driver kills one that takes seconds.
inline constexpr double longest_launch_seconds = 0.1;

#define KALTA_KERNEL_NAME(name, Argument) name,

/// Those of kernels/join/table.h, then those of a sweep, then the screen's, which only CUDA has.
enum class GpuKernel {
  KALTA_LANE_KERNELS(KALTA_KERNEL_NAME) prepare,
  pool,
  sweep,
  cores,
  thresholds,
  screen,
  follow
};

#undef KALTA_KERNEL_NAME

/// Which build of a sweep's kernels to run.
struct Variant {
  Arithmetic arithmetic = Arithmetic::float32;
  bool normalize = true;
  bool tallies = false;
  bool serves_rows_alone = false;
  /// For the screen.
  std::int32_t features = 0;
};

/// Places arrays in a buffer, one after another.
struct GpuLayout {
  template <class T>
  std::int64_t take(std::int64_t count) {
    constexpr std::int64_t alignment = 256;
    return std::exchange(bytes,
                         bytes + divide_up(count * std::int64_t{sizeof(T)}, alignment) * alignment);
  }

  std::int64_t bytes = 0;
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
  [[nodiscard]] virtual const Device& device() const = 0;

  virtual void write(std::int64_t offset, std::span<const std::byte> from) = 0;
  virtual void read(std::int64_t offset, std::span<std::byte> to) = 0;
  virtual void launch(GpuKernel kernel, Variant variant, std::int64_t groups,
                      std::span<const std::byte> argument) = 0;
  /// Waits for what was launched.
  virtual void finish() = 0;

  template <class T>
  void write_array(std::int64_t offset, const T* first, std::int64_t count) {
    if (count > 0) write(offset, std::as_bytes(std::span(first, count)));
  }

  template <class T>
  void read_array(std::int64_t offset, T* first, std::int64_t count) {
    read(offset, std::as_writable_bytes(std::span(first, count)));
  }

  /// For a kernel of the table.
  template <class Argument>
  void launch_lanes(GpuKernel kernel, std::int64_t count, const Argument& argument) {
    launch(kernel, {}, divide_up(count, lanes()), std::as_bytes(std::span(&argument, 1)));
  }

  /// How many terms of a float64 sum, or steps like them, one launch should have at most.
  [[nodiscard]] double steps_a_launch() const {
    return longest_launch_seconds * device().compute_units() * (device().is_gpu() ? 1e9 : 3e8);
  }
};

}  // namespace kalta::join
