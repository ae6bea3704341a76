#pragma once

#include <cstdint>
#include <span>

#include "kalta/execution.hpp"
#include "repeats/pattern.hpp"

namespace kalta::repeats {

/// The window at `start` and its matches, up to the widest gap in their distances. It is alone if
/// nothing matches. `means` are the signal's at the coarsest grain of a pattern of this length.
///
/// Among chance matches, the gap after the kth shrinks as 1 / k, so the pattern's distinctness is k
/// times the logarithm of the gap. A match that overlaps a nearer one ends the list: several cycles
/// match as well one cycle on, and so are not distinct.
Pattern gather(const Signal& signal, std::span<const double> means, std::int64_t start,
               std::int64_t length, const Execution& execution);

}  // namespace kalta::repeats
