#pragma once

#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "repeats/pattern.hpp"
#include "repeats/plan.hpp"

namespace kalta::repeats {

/// Up to `top` motifs of the plan's length, the closest pair first, by the rules of kalta::motifs.
/// The first pair may come from a piece of the series, but the others come from all of it.
std::vector<Pattern> fixed_length_patterns(const Signal& signal, const JoinPlan& plan,
                                           std::int64_t top, const Execution& execution);

/// The same for a period, but each with the widest radius, and the most frequent first. There may
/// be a few more than `top`.
std::vector<Pattern> cycle_patterns(const Signal& signal, const JoinPlan& plan, std::int64_t top,
                                    const Execution& execution);

}  // namespace kalta::repeats
