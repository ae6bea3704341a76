#pragma once

// How long the work will take on this machine. It weighs the progress, and never changes the
// answer.

#include "kalta/execution.hpp"

namespace kalta::scanning {

/// How many times as fast as one nominal core the execution runs joins that take such a core
/// `seconds` in all: a few large ones, or else many small ones. Call it in the execution's arena.
double join_speedup(const Execution& execution, double seconds, bool are_large);

}  // namespace kalta::scanning
