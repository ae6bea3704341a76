#include <array>

#include "backend/cuda/runtime.hpp"
#include "backend/distances/gpu_comparer.hpp"
#include "kernels/distances/gpu.h"

namespace kalta::kernels {
namespace {

constexpr int block_size = 64;

template <int Comparison>
__global__ __launch_bounds__(block_size) void compare_series(KALTA_COMPARISON_PARAMETERS) {
  compare_on_thread(i64{blockIdx.x} * block_size + threadIdx.x, Comparison,
                    KALTA_COMPARISON_ARGUMENTS);
}

#define KALTA_ENTRY_POINT(name) &compare_series<compare_##name>,
const std::array entry_points = {KALTA_COMPARISONS(KALTA_ENTRY_POINT)};
#undef KALTA_ENTRY_POINT

using distances::Slot;

class CudaKernel final : public distances::GpuKernel {
 public:
  CudaKernel(const Device& device, int comparison)
      : device_(device), current_(device), stream_(device), comparison_(comparison) {}

  [[nodiscard]] std::int64_t pack_size() const override { return 1; }

  void resize(Slot slot, std::size_t bytes) override {
    if (buffer(slot).bytes() == bytes) return;
    buffer(slot) = {};
    buffer(slot) = {device_, bytes};
  }

  void write(Slot slot, std::span<const std::byte> from) override {
    buffer(slot).write(0, from, stream_);
  }

  void read(Slot slot, std::span<std::byte> to) override { buffer(slot).read(0, to, stream_); }

  void run(const PairLaunch& launch) override {
    const i64 blocks = (launch.units * launch.width + block_size - 1) / block_size;
    entry_points[comparison_]<<<blocks, block_size, 0, stream_.get()>>>(
        launch, as<Unit>(Slot::units), as<Extent>(Slot::row_extents), as<double>(Slot::rows),
        as<Extent>(Slot::panel_extents), as<double>(Slot::panels), as<double>(Slot::twiddles),
        as<double>(Slot::scratch), as<double>(Slot::out));
    cuda::check_launch("compare_series");
    stream_.synchronize();
  }

 private:
  cuda::Allocation& buffer(Slot slot) { return buffers_[static_cast<int>(slot)]; }

  template <class T>
  T* as(Slot slot) {
    return reinterpret_cast<T*>(buffer(slot).data());
  }

  Device device_;
  cuda::ScopedDevice current_;
  cuda::Stream stream_;
  int comparison_;
  std::array<cuda::Allocation, distances::slot_count> buffers_;
};

}  // namespace
}  // namespace kalta::kernels

namespace kalta::distances {

std::unique_ptr<GpuKernel> make_cuda_kernel(const Device& device, int comparison) {
  return std::make_unique<kernels::CudaKernel>(device, comparison);
}

}  // namespace kalta::distances
