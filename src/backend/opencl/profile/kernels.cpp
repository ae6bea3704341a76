#include "backend/opencl/profile/kernels.hpp"

#include <fmt/core.h>

#include <array>

#include "backend/opencl/runtime.hpp"
#include "embedded/profile_settle_source.hpp"
#include "embedded/profile_sweep_source.hpp"

namespace kalta::opencl {
namespace {

using profile::GpuKernel;

/// A whole wavefront on any GPU.
constexpr std::int32_t group_lanes = 64;

/// In the order of GpuKernel.
constexpr std::array kernel_names{"profile_prepare", "profile_pool", "profile_sweep",
                                  "profile_bound",   "profile_sift", "profile_settle",
                                  "profile_freeze",  "profile_walk"};

class OpenclKernels final : public profile::GpuKernels {
 public:
  OpenclKernels(const Device& device, std::int64_t bytes)
      : device_(device), memory_(device, bytes) {}

  [[nodiscard]] std::int32_t lanes() const override { return group_lanes; }
  [[nodiscard]] bool has_tensor_cores() const override { return false; }

  void write(std::int64_t offset, std::span<const std::byte> from) override {
    memory_.write(from, offset);
  }
  void read(std::int64_t offset, std::span<std::byte> to) override { memory_.read(to, offset); }

  void launch(GpuKernel kernel, profile::Variant variant, std::int64_t groups,
              const kernels::Launch& launch) override {
    find(kernel, variant).launch({static_cast<std::size_t>(groups), group_lanes}, memory_, launch);
  }

 private:
  [[nodiscard]] Kernel find(GpuKernel kernel, profile::Variant variant) const {
    const char* name = kernel_names.at(static_cast<std::size_t>(kernel));
    if (kernel > GpuKernel::sweep) {
      return {device_, embedded::profile_settle_source, name};
    }
    const bool single = variant.arithmetic == profile::Arithmetic::float32;
    return {device_, embedded::profile_sweep_source, name,
            fmt::format("-DLANES={} -DReal={} -DNORMALIZE={:d} -DIS_GPU={:d}", group_lanes,
                        single ? "float" : "double", variant.normalize, device_.is_gpu())};
  }

  Device device_;
  Buffer<std::byte> memory_;
};

}  // namespace

std::unique_ptr<profile::GpuKernels> make_profile_kernels(const Device& device,
                                                          std::int64_t bytes) {
  const char* atomics = "cl_khr_int64_extended_atomics";
  if (!ComputeDevice(device).has_extension(atomics)) {
    throw DeviceUnavailable(fmt::format(
        "matrix_profile: device '{}' has no 64-bit atomic operations ({}); use another device",
        device.id(), atomics));
  }
  return std::make_unique<OpenclKernels>(device, bytes);
}

}  // namespace kalta::opencl
