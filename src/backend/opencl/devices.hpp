#pragma once

// What the rest of the library asks of OpenCL. Devices are numbered across platforms, in the
// loader's order.

#include <string>
#include <vector>

#include "backend/driver.hpp"
#include "kalta/device.hpp"

namespace kalta::opencl {

/// At least one device. Throws DeviceUnavailable with the reason if there is none.
std::vector<DeviceInfo> list_devices();

/// "opencl:index". Throws DeviceUnavailable if it is absent or unfit.
Device open(int index);

/// "opencl:index/units", the first part of that size.
Device open_first_part(int index, int units);

/// The living Device that was made from a sub-device and given this id.
Device find_part(const std::string& id);

std::vector<Device> partition(const Device& device, const Partition& how);

/// The usable GPUs. Throws as list_devices does.
std::vector<backend::Gpu> gpus();

/// Making a context and building the first kernel, on an H100.
inline constexpr double warm_up_seconds = 0.7;

}  // namespace kalta::opencl
