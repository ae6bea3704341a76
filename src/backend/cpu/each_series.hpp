#pragma once

// The frame of the operations that run on the host, a series to a thread.

#include <cstdint>
#include <functional>
#include <string_view>

#include "core/monitor.hpp"
#include "kalta/batch.hpp"

namespace kalta::cpu {

/// As for_each_piece, but once one call throws the others stop at their next poll of `monitor`, and
/// the caller gets that first exception.
void for_each_piece_or_stop(std::int64_t size, std::int64_t piece, detail::Monitor& monitor,
                            const std::function<void(std::int64_t begin, std::int64_t end)>& work);

/// Calls `work` for each of `rows` on the threads that `execution` allows, and reports progress.
/// Work that can be long polls the monitor.
void for_each_series(std::string_view operation, const BatchView& rows, const Execution& execution,
                     const std::function<void(std::int64_t row, detail::Monitor& monitor)>& work);

}  // namespace kalta::cpu
