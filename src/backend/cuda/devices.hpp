#pragma once

#include <cstdint>
#include <vector>

#include "backend/driver.hpp"

namespace kalta::cuda {

// As in backend::Driver.
std::vector<DeviceInfo> list_devices();
Device open(int index);
std::vector<backend::Gpu> gpus();

std::int64_t free_bytes(const Device& device);

}  // namespace kalta::cuda
