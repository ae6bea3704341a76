#pragma once

#include <cstdint>

#include "core/device_memory.hpp"
#include "kalta/device.hpp"

namespace kalta::detail {

/// The bytes that buffers hold on a single CUDA or OpenCL device, and their peak.
MemoryLedger& memory_ledger(const Device& device);

/// The most bytes that a job may hold on a single device: the user's budget, or what the device can
/// spare if that is less. Planners obey it; buffers only count.
std::int64_t memory_budget_bytes(const Device& device);

}  // namespace kalta::detail
