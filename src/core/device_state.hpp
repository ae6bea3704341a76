#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/device_memory.hpp"
#include "kalta/device.hpp"

namespace kalta::opencl {
class Runtime;
}

namespace kalta::detail {

/// What the copies of a Device share. CUDA and OpenCL devices have one state for each id.
struct DeviceState {
  DeviceInfo info;
  /// Empty unless the device is a list.
  std::vector<Device> members;
  /// The compute units that a part of the CPU is bound to; empty if its threads may run anywhere.
  std::vector<int> cpu_units;
  int cuda_ordinal = -1;
  std::shared_ptr<opencl::Runtime> opencl;
  std::shared_ptr<MemoryLedger> memory = std::make_shared<MemoryLedger>();

  static const DeviceState& of(const Device& device) noexcept { return *device.state_; }
  static const std::shared_ptr<const DeviceState>& share(const Device& device) noexcept {
    return device.state_;
  }
  static Device wrap(std::shared_ptr<const DeviceState> state) noexcept {
    return Device(std::move(state));
  }
  static Device wrap(DeviceState state) {
    return Device(std::make_shared<const DeviceState>(std::move(state)));
  }
};

/// Entry `index` of a back end's devices. Throws DeviceUnavailable if it is absent or unfit.
const DeviceInfo& usable_device(const std::vector<DeviceInfo>& devices, int index);

}  // namespace kalta::detail
