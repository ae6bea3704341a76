#include "backend/cuda/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "backend/cuda/process.hpp"
#include "backend/cuda/runtime.hpp"
#include "core/device_state.hpp"

namespace kalta::cuda {
namespace {

using detail::DeviceState;

std::string explain_no_device(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}.{} but this build needs {}; update it",
                       driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) return "the NVIDIA driver finds no GPU";
  return fmt::format("the NVIDIA driver did not start: {} ({})", cudaGetErrorString(status),
                     cudaGetErrorName(status));
}

int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "cudaDeviceGetAttribute");
  return value;
}

/// What the driver takes to compile the kernels of one operation from PTX. It is an estimate.
constexpr double compiling_seconds = 20;

/// Machine code runs on later chips of the same major version too.
bool has_machine_code(const cudaDeviceProp& gpu) {
  // It is empty if the build was for "native" or "all".
  const std::initializer_list<int> architectures{KALTA_CUDA_MACHINE_CODE};
  return std::empty(architectures) || std::ranges::any_of(architectures, [&](int built) {
           return built / 10 == gpu.major && built % 10 <= gpu.minor;
         });
}

DeviceInfo make_info(const cudaDeviceProp& gpu, int ordinal) {
  DeviceInfo info = {.id = fmt::format("cuda:{}", ordinal),
                     .name = gpu.name,
                     .backend = Backend::cuda,
                     .memory_bytes = static_cast<std::int64_t>(gpu.totalGlobalMem),
                     .compute_units = gpu.multiProcessorCount,
                     .has_fp64 = true,
                     .is_gpu = true};
  if (const int oldest = oldest_architecture(); gpu.major * 10 + gpu.minor < oldest) {
    info.why_unavailable = fmt::format(
        "{} has compute capability {}.{} but this build needs {}.{}; use it through OpenCL",
        info.name, gpu.major, gpu.minor, oldest / 10, oldest % 10);
  } else if (int driver = 0; !has_machine_code(gpu) &&
                             cudaDriverGetVersion(&driver) == cudaSuccess &&
                             driver / 10 < CUDART_VERSION / 10) {
    info.why_unavailable = fmt::format(
        "this build has no machine code for {}, and the driver is too old to compile it; update "
        "the driver to CUDA {}.{}",
        info.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  } else if (attribute(cudaDevAttrComputeMode, ordinal) == cudaComputeModeProhibited) {
    info.why_unavailable = fmt::format("the compute mode of {} is set to prohibited", info.name);
  }
  return info;
}

/// The driver's devices, which do not change while the process lives.
struct Inventory {
  Inventory() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
      failure = explain_no_device(status);
      return;
    }
    properties.resize(count);
    warm = std::vector<std::atomic<bool>>(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      check(cudaGetDeviceProperties(&properties[ordinal], ordinal), "cudaGetDeviceProperties");
      infos.push_back(make_info(properties[ordinal], ordinal));
      devices.push_back(DeviceState::wrap({.info = infos.back(), .cuda_ordinal = ordinal}));
    }
  }

  std::string failure;
  std::vector<cudaDeviceProp> properties;
  std::vector<DeviceInfo> infos;
  std::vector<Device> devices;
  std::vector<std::atomic<bool>> warm;
};

Inventory& inventory() {
  fork_guard.enter();
  static Inventory* const found = new Inventory;  // Other threads may use it during exit.
  if (!found->failure.empty()) throw DeviceUnavailable(found->failure);
  return *found;
}

}  // namespace

std::vector<DeviceInfo> list_devices() { return inventory().infos; }

Device open(int index) {
  detail::usable_device(inventory().infos, index);
  return inventory().devices[index];
}

std::vector<backend::Gpu> gpus() {
  const Inventory& all = inventory();
  std::vector<backend::Gpu> usable;
  for (int ordinal = 0; ordinal < std::ssize(all.infos); ++ordinal) {
    const DeviceInfo& info = all.infos[ordinal];
    if (!info.why_unavailable.empty()) continue;
    usable.push_back(
        {.id = info.id,
         .compute_units = info.compute_units,
         .clock_ghz = attribute(cudaDevAttrClockRate, ordinal) / 1e6,
         .fp64_ratio =
             static_cast<double>(attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal)),
         .is_nvidia = true,
         .warm_up_seconds = all.warm[ordinal]                           ? 0
                            : has_machine_code(all.properties[ordinal]) ? warm_up_seconds
                                                                        : compiling_seconds});
  }
  return usable;
}

void mark_warm(int ordinal) { inventory().warm[ordinal] = true; }

const cudaDeviceProp& properties(const Device& device) {
  return inventory().properties[ordinal(device)];
}

std::int64_t free_bytes(const Device& device) {
  const ScopedDevice current(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

}  // namespace kalta::cuda
