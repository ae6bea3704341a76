#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "kalta/execution.hpp"

namespace kalta::mining {

/// The distance from the window at `query` to every window, measured directly; NaN for a window
/// that holds a gap. The query must not be constant. It advances `monitor` by 1 in all.
std::vector<double> window_distances(std::span<const double> values, std::int64_t query,
                                     std::int64_t window, bool normalize,
                                     const Execution& execution, detail::Monitor& monitor);

}  // namespace kalta::mining
