#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/motifs.hpp"

namespace kalta::scanning {

/// For each motif, the chance that linear noise like `values` holds a pair as close as its closest.
/// `pairs` is the number of pairs of windows among which the motifs were sought. The result is
/// empty without surrogates, or if the window is too long for them.
std::vector<double> motif_p_values(std::span<const double> values, std::int64_t window,
                                   const std::vector<Motif>& motifs, double pairs,
                                   std::int64_t surrogates, const Execution& execution);

/// The pairs that join_within compares, near enough.
double pairs_within(std::span<const double> distances, std::int64_t window, std::int64_t piece);

}  // namespace kalta::scanning
