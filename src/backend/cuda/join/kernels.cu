#include "backend/cuda/join/kernels.hpp"

#include "backend/cuda/runtime.hpp"
#include "backend/join/screen_plan.hpp"

// One warp a group: warps then never wait for each other.
#define LANES 32

#include "backend/cuda/join/screen_hits.cuh"
#include "backend/cuda/join/screen_product.cuh"
#include "backend/cuda/join/tensor_sweep.cuh"
#include "kernels/join/gpu_channels.h"
#include "kernels/join/gpu_rows.h"
#include "kernels/join/gpu_sweep.h"
#include "kernels/join/gpu_walk.h"

namespace kalta::cuda {
namespace {

using join::Arithmetic;
using join::GpuKernel;
using kernels::Launch;

__device__ std::int64_t lane_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Real, bool Tallies = false>
__global__ void join_prepare(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::prepare_operand<Real, false, Tallies>(memory, &launch, lane_index());
}

template <class Real>
__global__ void join_pool(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::pool_column<Real, false>(memory, &launch, lane_index());
}

template <class Real, bool Normalize, bool Tallies = false>
__global__ void __launch_bounds__(LANES, sizeof(Real) == 4 ? 16 : 8)
    join_sweep(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  __shared__ alignas(16) Real staged[kernels::STAGED_REALS];
  kernels::sweep_block<Real, Normalize, Tallies>(memory, &launch, blockIdx.x, threadIdx.x, staged);
}

template <bool TestsColumns>
__global__ void __launch_bounds__(kernels::TENSOR_LANES, 3)
    join_tensor_sweep(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::tensor_sweep_block<TestsColumns>(memory, &launch, blockIdx.x, threadIdx.x);
}

#define KALTA_ENTRY_POINT(name, Argument)                                         \
  __global__ void join_##name(std::uint8_t* memory,                               \
                              const __grid_constant__ kernels::Argument launch) { \
    kernels::name(memory, &launch, lane_index());                                 \
  }
KALTA_LANE_KERNELS(KALTA_ENTRY_POINT)
#undef KALTA_ENTRY_POINT

__global__ void join_cores(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::describe_core(memory, &launch, lane_index() / kernels::CORE_LANES,
                         threadIdx.x % kernels::CORE_LANES);
}

__global__ void join_thresholds(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::set_thresholds(memory, &launch, lane_index());
}

template <int Features>
__global__ void __launch_bounds__(kernels::SCREEN_LANES, 1)
    join_screen(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  using Product = kernels::ScreenProduct<Features>;
  extern __shared__ __align__(128) std::byte team[];
  Product(memory, &launch, threadIdx.x, reinterpret_cast<typename Product::TeamMemory*>(team))
      .run(blockIdx.x);
}

__global__ void __launch_bounds__(kernels::SCREEN_LANES, 4)
    join_follow(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::follow_hits(memory, &launch, blockIdx.x, gridDim.x, threadIdx.x);
}

struct Entry {
  template <class Argument>
  Entry(void (*function)(std::uint8_t*, Argument), int lanes = LANES, int team_bytes = 0)
      : function(reinterpret_cast<const void*>(function)), lanes(lanes), team_bytes(team_bytes) {}

  const void* function;
  int lanes;
  int team_bytes;
};

template <std::size_t Place = 0>
Entry screen_entry(std::int32_t features) {
  constexpr int built = join::screen_feature_counts[Place];
  if constexpr (Place + 1 < join::screen_feature_counts.size()) {
    if (features != built) return screen_entry<Place + 1>(features);
  }
  return {join_screen<built>, kernels::SCREEN_LANES,
          sizeof(typename kernels::ScreenProduct<built>::TeamMemory)};
}

Entry sweep_entry(join::Variant variant) {
  if (variant.tallies)
    return {variant.normalize ? join_sweep<double, true, true> : join_sweep<double, false, true>};
  switch (variant.arithmetic) {
    case Arithmetic::float32:
      return {variant.normalize ? join_sweep<float, true> : join_sweep<float, false>};
    case Arithmetic::float64:
      return {variant.normalize ? join_sweep<double, true> : join_sweep<double, false>};
    case Arithmetic::float64_tensor:
      break;
  }
  return {variant.serves_rows_alone ? join_tensor_sweep<false> : join_tensor_sweep<true>,
          kernels::TENSOR_LANES};
}

Entry entry(GpuKernel kernel, join::Variant variant) {
  const bool single = variant.arithmetic == Arithmetic::float32;
  switch (kernel) {
    case GpuKernel::prepare:
      return {variant.tallies ? join_prepare<double, true>
              : single        ? join_prepare<float>
                              : join_prepare<double>};
    case GpuKernel::pool:
      return {single ? join_pool<float> : join_pool<double>};
    case GpuKernel::sweep:
      return sweep_entry(variant);
#define KALTA_CASE(name, Argument) \
  case GpuKernel::name:            \
    return {join_##name};
      KALTA_LANE_KERNELS(KALTA_CASE)
#undef KALTA_CASE
    case GpuKernel::cores:
      return {join_cores, kernels::SCREEN_LANES};
    case GpuKernel::thresholds:
      return {join_thresholds, kernels::SCREEN_LANES};
    case GpuKernel::screen:
      return screen_entry(variant.features);
    case GpuKernel::follow:
      break;
  }
  return {join_follow, kernels::SCREEN_LANES};
}

/// Consumer GPUs accept the instruction too, but run it no faster than multiply-adds.
bool finds_fast_tensor_cores(const Device& device) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, join_tensor_sweep<true>), "cudaFuncGetAttributes");
  int ratio = 0;
  check(
      cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal(device)),
      "cudaDeviceGetAttribute");
  return attributes.ptxVersion >= 80 && ratio <= 2;
}

class CudaKernels final : public join::GpuKernels {
 public:
  CudaKernels(const Device& device, std::int64_t bytes)
      : device_(device),
        current_(device),
        stream_(device),
        memory_(device, bytes),
        has_tensor_cores_(finds_fast_tensor_cores(device)) {}

  [[nodiscard]] std::int32_t lanes() const override { return LANES; }
  [[nodiscard]] bool has_tensor_cores() const override { return has_tensor_cores_; }
  [[nodiscard]] const Device& device() const override { return device_; }

  void write(std::int64_t offset, std::span<const std::byte> from) override {
    memory_.write(from, stream_, offset);
  }
  void read(std::int64_t offset, std::span<std::byte> to) override {
    memory_.read(to, stream_, offset);
  }

  void launch(GpuKernel kernel, join::Variant variant, std::int64_t groups,
              std::span<const std::byte> argument) override {
    const auto [function, lanes, team_bytes] = entry(kernel, variant);
    if (team_bytes > 0) {
      check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, team_bytes),
            "cudaFuncSetAttribute");
    }
    std::byte* memory = memory_.data();
    void* arguments[] = {&memory, const_cast<std::byte*>(argument.data())};
    check(cudaLaunchKernel(function, groups, lanes, arguments, team_bytes, stream_.get()),
          "a kernel of the join");
  }

  void finish() override { stream_.synchronize(); }

 private:
  Device device_;
  ScopedDevice current_;
  Stream stream_;
  Buffer<std::byte> memory_;
  bool has_tensor_cores_;
};

}  // namespace

bool can_screen(const Device& device) {
  const ScopedDevice current(device);
  return finds_fast_tensor_cores(device) &&
         properties(device).sharedMemPerBlockOptin >=
             sizeof(kernels::ScreenProduct<join::screen_feature_counts.back()>::TeamMemory);
}

std::unique_ptr<join::GpuKernels> make_join_kernels(const Device& device, std::int64_t bytes) {
  return std::make_unique<CudaKernels>(device, bytes);
}

}  // namespace kalta::cuda
