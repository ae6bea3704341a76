#pragma once

#include <cstdint>

#include "core/device_memory.hpp"
#include "kalta/device.hpp"

namespace kalta::detail {

/// The bytes that buffers hold on a single CUDA or OpenCL device, and their peak.
MemoryLedger& memory_ledger(const Device& device);

/// What a job may hold of so many bytes that a device has available: the user's budget, or what the
/// device can spare if that is less. Planners obey it; buffers only count.
std::int64_t within_budget(std::int64_t available);

}  // namespace kalta::detail
