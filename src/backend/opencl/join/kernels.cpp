#include "backend/opencl/join/kernels.hpp"

#include <fmt/core.h>

#include <array>

#include "backend/opencl/runtime.hpp"
#include "embedded/join_channels_source.hpp"
#include "embedded/join_rows_source.hpp"
#include "embedded/join_suspects_source.hpp"
#include "embedded/join_sweep_source.hpp"

namespace kalta::opencl {
namespace {

using join::GpuKernel;

/// A whole wavefront on any GPU.
constexpr std::int32_t group_lanes = 64;

#define KALTA_NAME(name, Argument) "join_" #name,
/// In the order of GpuKernel.
constexpr std::array kernel_names{KALTA_LANE_KERNELS(KALTA_NAME) "join_prepare", "join_pool",
                                  "join_sweep"};
#undef KALTA_NAME

class OpenclKernels final : public join::GpuKernels {
 public:
  OpenclKernels(const Device& device, std::int64_t bytes)
      : device_(device), memory_(device, bytes) {}

  [[nodiscard]] std::int32_t lanes() const override { return group_lanes; }
  [[nodiscard]] bool has_tensor_cores() const override { return false; }
  [[nodiscard]] const Device& device() const override { return device_; }

  void write(std::int64_t offset, std::span<const std::byte> from) override {
    memory_.write(from, offset);
  }
  void read(std::int64_t offset, std::span<std::byte> to) override { memory_.read(to, offset); }

  void launch(GpuKernel kernel, join::Variant variant, std::int64_t groups,
              std::span<const std::byte> argument) override {
    find(kernel, variant)
        .launch({static_cast<std::size_t>(groups), group_lanes}, memory_, argument);
  }

  void finish() override { opencl::finish(device_); }

 private:
  [[nodiscard]] Kernel find(GpuKernel kernel, join::Variant variant) const {
    const char* name = kernel_names.at(static_cast<std::size_t>(kernel));
#define KALTA_CASE(name, Argument) case GpuKernel::name:
    switch (kernel) {
      KALTA_SUSPECT_KERNELS(KALTA_CASE)
      return {device_, embedded::join_suspects_source, name,
              fmt::format("-DIS_GPU={:d}", device_.is_gpu())};
      KALTA_ROW_KERNELS(KALTA_CASE)
      return {device_, embedded::join_rows_source, name};
      KALTA_FEW_CHANNEL_KERNELS(KALTA_CASE)
      KALTA_MANY_CHANNEL_KERNELS(KALTA_CASE)
      return {device_, embedded::join_channels_source, name,
              fmt::format("-DIS_FEW={:d} -DIS_GPU={:d}", kernel != GpuKernel::walk_many_channels,
                          device_.is_gpu())};
      default:
        return {device_, embedded::join_sweep_source, name,
                fmt::format("-DLANES={} -DReal={} -DNORMALIZE={:d} -DTALLIES={:d} -DIS_GPU={:d}",
                            group_lanes,
                            variant.arithmetic == join::Arithmetic::float32 ? "float" : "double",
                            variant.normalize, variant.tallies, device_.is_gpu())};
    }
#undef KALTA_CASE
  }

  Device device_;
  Buffer<std::byte> memory_;
};

}  // namespace

std::unique_ptr<join::GpuKernels> make_join_kernels(const Device& device, std::int64_t bytes) {
  const char* atomics = "cl_khr_int64_extended_atomics";
  if (!ComputeDevice(device).has_extension(atomics)) {
    throw DeviceUnavailable(fmt::format(
        "device '{}' has no 64-bit atomic operations ({}), which joins need; use another device",
        device.id(), atomics));
  }
  return std::make_unique<OpenclKernels>(device, bytes);
}

}  // namespace kalta::opencl
