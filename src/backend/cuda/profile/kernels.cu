#include "backend/cuda/profile/kernels.hpp"

#include "backend/cuda/runtime.hpp"

// One warp a group: warps then never wait for each other.
#define LANES 32

#include "backend/cuda/profile/tensor_sweep.cuh"
#include "kernels/profile/gpu_settle.h"
#include "kernels/profile/gpu_sweep.h"

namespace kalta::cuda {
namespace {

using kernels::Launch;
using profile::Arithmetic;
using profile::GpuKernel;
using Entry = void (*)(std::uint8_t*, Launch);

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

__global__ void profile_settle(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::settle_suspect(memory, &launch, lane_index());
}

__global__ void profile_freeze(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::freeze_ranks(memory, &launch, lane_index());
}

__global__ void profile_walk(std::uint8_t* memory, const __grid_constant__ Launch launch) {
  kernels::walk_block(memory, &launch, blockIdx.x, threadIdx.x);
}

Entry entry(GpuKernel kernel, profile::Variant variant) {
  const bool single = variant.arithmetic == Arithmetic::float32;
  switch (kernel) {
    case GpuKernel::prepare:
      return single ? profile_prepare<float> : profile_prepare<double>;
    case GpuKernel::pool:
      return single ? profile_pool<float> : profile_pool<double>;
    case GpuKernel::sweep:
      if (variant.arithmetic == Arithmetic::float64_tensor) return profile_tensor_sweep;
      if (single)
        return variant.normalize ? profile_sweep<float, true> : profile_sweep<float, false>;
      return variant.normalize ? profile_sweep<double, true> : profile_sweep<double, false>;
    case GpuKernel::bound:
      return profile_bound;
    case GpuKernel::settle:
      return profile_settle;
    case GpuKernel::freeze:
      return profile_freeze;
    case GpuKernel::walk:
      break;
  }
  return profile_walk;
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
    const bool tensor =
        kernel == GpuKernel::sweep && variant.arithmetic == Arithmetic::float64_tensor;
    const int lanes = tensor ? kernels::TENSOR_LANES : LANES;
    entry(kernel, variant)<<<groups, lanes, 0, stream_.get()>>>(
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

std::unique_ptr<profile::GpuKernels> make_profile_kernels(const Device& device,
                                                          std::int64_t bytes) {
  return std::make_unique<CudaKernels>(device, bytes);
}

}  // namespace kalta::cuda
