#pragma once

// The frame of the operations that run on the host, a series to a thread.

#include <cstdint>
#include <functional>
#include <string_view>

#include "kalta/batch.hpp"
#include "runtime/monitor.hpp"

namespace kalta::runtime {

/// Calls `work` for each of `rows` on the threads that `execution` allows, and reports progress.
/// Work that can be long polls the monitor.
void for_each_series(std::string_view operation, const BatchView& rows, const Execution& execution,
                     const std::function<void(std::int64_t row, Monitor& monitor)>& work);

}  // namespace kalta::runtime
