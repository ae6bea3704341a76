#include "backend/cuda/profile/kernels.hpp"

#include "backend/cuda/runtime.hpp"

// One warp a group: warps then never wait for each other.
#define LANES 32

#include "backend/cuda/profile/screen_hits.cuh"
#include "backend/cuda/profile/screen_product.cuh"
#include "backend/cuda/profile/tensor_sweep.cuh"
#include "kernels/profile/gpu_settle.h"
#include "kernels/profile/gpu_sweep.h"

namespace kalta::cuda {
namespace {

using kernels::Launch;
using profile::Arithmetic;
using profile::GpuKernel;

__device__ std::int64_t lane_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Real>
__global__ void profile_prepare(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::prepare_operand<Real, false>(memory, &launch, lane_index());
}

template <class Real>
__global__ void profile_pool(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::pool_column<Real, false>(memory, &launch, lane_index());
}

template <class Real, bool Normalize>
__global__ void __launch_bounds__(LANES, sizeof(Real) == 4 ? 16 : 8)
    profile_sweep(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  __shared__ alignas(16) Real staged[kernels::STAGED_REALS];
  kernels::sweep_block<Real, Normalize>(memory, &launch, blockIdx.x, threadIdx.x, staged);
}

__global__ void __launch_bounds__(kernels::TENSOR_LANES, 3)
    profile_tensor_sweep(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::tensor_sweep_block(memory, &launch, blockIdx.x, threadIdx.x);
}

__global__ void profile_bound(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::bound_suspect(memory, &launch, lane_index());
}

__global__ void profile_sift(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::sift_suspect(memory, &launch, lane_index());
}

__global__ void profile_settle(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::settle_suspect(memory, &launch, lane_index());
}

__global__ void profile_freeze(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::freeze_ranks(memory, &launch, lane_index());
}

__global__ void profile_walk(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::walk_block(memory, &launch, blockIdx.x, threadIdx.x);
}

__global__ void profile_cores(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::describe_core(memory, &launch, lane_index() / kernels::CORE_LANES,
                         threadIdx.x % kernels::CORE_LANES);
}

__global__ void profile_bars(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::set_bars(memory, &launch, lane_index());
}

template <int Features>
__global__ void __launch_bounds__(kernels::SCREEN_LANES, 1)
    profile_screen(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  using Product = kernels::ScreenProduct<Features>;
  extern __shared__ __align__(128) std::byte team[];
  Product(memory, &launch, threadIdx.x, reinterpret_cast<typename Product::TeamMemory*>(team))
      .run(blockIdx.x);
}

__global__ void __launch_bounds__(kernels::SCREEN_LANES, 4)
    profile_follow(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::follow_hits(memory, &launch, blockIdx.x, gridDim.x, threadIdx.x);
}

struct Entry {
  void (*function)(std::uint8_t*, Launch);
  int lanes = LANES;
  int team_bytes = 0;
};

template <std::size_t Place = 0>
Entry screen_entry(std::int32_t features) {
  constexpr int built = profile::screen_feature_counts[Place];
  if constexpr (Place + 1 < profile::screen_feature_counts.size()) {
    if (features != built) return screen_entry<Place + 1>(features);
  }
  return {profile_screen<built>, kernels::SCREEN_LANES,
          sizeof(typename kernels::ScreenProduct<built>::TeamMemory)};
}

Entry sweep_entry(profile::Variant variant) {
  switch (variant.arithmetic) {
    case Arithmetic::float32:
      return {variant.normalize ? profile_sweep<float, true> : profile_sweep<float, false>};
    case Arithmetic::float64:
      return {variant.normalize ? profile_sweep<double, true> : profile_sweep<double, false>};
    case Arithmetic::float64_tensor:
      break;
  }
  return {profile_tensor_sweep, kernels::TENSOR_LANES};
}

Entry entry(GpuKernel kernel, profile::Variant variant, const Launch& launch) {
  const bool single = variant.arithmetic == Arithmetic::float32;
  switch (kernel) {
    case GpuKernel::prepare:
      return {single ? profile_prepare<float> : profile_prepare<double>};
    case GpuKernel::pool:
      return {single ? profile_pool<float> : profile_pool<double>};
    case GpuKernel::sweep:
      return sweep_entry(variant);
    case GpuKernel::bound:
      return {profile_bound};
    case GpuKernel::sift:
      return {profile_sift};
    case GpuKernel::settle:
      return {profile_settle};
    case GpuKernel::freeze:
      return {profile_freeze};
    case GpuKernel::walk:
      return {profile_walk};
    case GpuKernel::cores:
      return {profile_cores, kernels::SCREEN_LANES};
    case GpuKernel::bars:
      return {profile_bars, kernels::SCREEN_LANES};
    case GpuKernel::screen:
      return screen_entry(launch.screen.features);
    case GpuKernel::follow:
      break;
  }
  return {profile_follow, kernels::SCREEN_LANES};
}

/// Consumer GPUs accept the instruction too, but run it no faster than multiply-adds.
bool finds_fast_tensor_cores(const Device& device) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, profile_tensor_sweep), "cudaFuncGetAttributes");
  int ratio = 0;
  check(
      cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal(device)),
      "cudaDeviceGetAttribute");
  return attributes.ptxVersion >= 80 && ratio <= 2;
}

class CudaKernels final : public profile::GpuKernels {
 public:
  CudaKernels(const Device& device, std::int64_t bytes)
      : current_(device),
        stream_(device),
        memory_(device, bytes),
        has_tensor_cores_(finds_fast_tensor_cores(device)) {}

  [[nodiscard]] std::int32_t lanes() const override { return LANES; }
  [[nodiscard]] bool has_tensor_cores() const override { return has_tensor_cores_; }

  void write(std::int64_t offset, std::span<const std::byte> from) override {
    memory_.write(from, stream_, offset);
  }
  void read(std::int64_t offset, std::span<std::byte> to) override {
    memory_.read(to, stream_, offset);
  }

  void launch(GpuKernel kernel, profile::Variant variant, std::int64_t groups,
              const Launch& launch) override {
    const auto [function, lanes, team_bytes] = entry(kernel, variant, launch);
    if (team_bytes > 0) {
      check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, team_bytes),
            "cudaFuncSetAttribute");
    }
    function<<<groups, lanes, team_bytes, stream_.get()>>>(
        reinterpret_cast<std::uint8_t*>(memory_.data()), launch);
    check_launch("a matrix profile kernel");
  }

 private:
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
             sizeof(kernels::ScreenProduct<profile::screen_feature_counts.back()>::TeamMemory);
}

std::unique_ptr<profile::GpuKernels> make_profile_kernels(const Device& device,
                                                          std::int64_t bytes) {
  return std::make_unique<CudaKernels>(device, bytes);
}

}  // namespace kalta::cuda
