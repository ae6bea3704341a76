#pragma once

// What the rest of the library asks of CUDA. A build without it answers from no_cuda.cpp.

#include <cstdint>
#include <vector>

#include "backend/gpu.hpp"
#include "kalta/device.hpp"

namespace kalta::cuda {

/// At least one device. Throws DeviceUnavailable with the reason if there is none.
std::vector<DeviceInfo> list_devices();

/// "cuda:index". Throws DeviceUnavailable if it is absent or unfit.
Device open(int index);

/// The usable devices. Throws as list_devices does.
std::vector<detail::Gpu> gpus();

/// Whether Kalta has called the driver.
bool started() noexcept;

std::int64_t free_bytes(const Device& device);

}  // namespace kalta::cuda
