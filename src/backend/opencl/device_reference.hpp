#pragma once

#include <memory>
#include <optional>

#include "backend/opencl/loader.hpp"
#include "backend/opencl/partition_list.hpp"
#include "kalta/opencl.hpp"

namespace kalta::opencl {

/// What the copies of a ComputeDevice share.
struct DeviceReference {
  /// None for a root device. It is declared first so that it is released last.
  std::optional<ComputeDevice> parent;
  /// The one that made a sub-device, which must also retain, release and describe it.
  Mechanism mechanism = Mechanism::core;
  Shared<cl_device_id> handle;

  static ComputeDevice root(cl_device_id handle);
  /// Takes over one reference to `handle`.
  static ComputeDevice part(cl_device_id handle, const ComputeDevice& parent, Mechanism mechanism);
};

/// Whether the device answers a mechanism's queries and calls. Others may crash it.
bool has_mechanism(const ComputeDevice& device, Mechanism mechanism);

/// Whether its driver's sub-devices must never be released. PoCL's worker threads may still use one
/// after its queue has been finished and released.
bool keeps_sub_devices(const ComputeDevice& device);

}  // namespace kalta::opencl
