#pragma once

#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "repeats/pattern.hpp"
#include "repeats/plan.hpp"
#include "runtime/monitor.hpp"

namespace kalta::repeats {

/// Patterns at their own lengths, the best first. They start from the close pairs of the
/// plan's ladder, and may overlap each other. It advances `monitor` by the work of the ladder and
/// its growth.
std::vector<Pattern> own_length_patterns(const Signal& signal, const Plan& plan, std::int64_t top,
                                         const Execution& execution, runtime::Monitor& monitor);

}  // namespace kalta::repeats
