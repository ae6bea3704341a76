#pragma once

#include <cstdint>
#include <span>

#include "kalta/execution.hpp"
#include "repeats/pattern.hpp"

namespace kalta::repeats {

struct Gathered {
  Pattern pattern;
  /// Its occurrences, and any other windows that match about as well.
  std::vector<std::int64_t> lookalikes;
};

/// The window and its matches, up to the widest gap in their distances. It is alone if
/// nothing matches. `means` are the signal's at the coarsest grain of a pattern of this length.
///
/// Among chance matches, the gap after the kth shrinks as k grows. So a gap counts as the logarithm
/// of its ratio times the root of k, up to a k of 4, and the widest is the pattern's distinctness.
/// A match that overlaps a nearer one ends the list: several cycles match as well one cycle on, and
/// so are not distinct.
Gathered gather(const Signal& signal, std::span<const double> means, detail::Run window,
                const Execution& execution, std::int64_t most_occurrences = INT64_MAX);

}  // namespace kalta::repeats
