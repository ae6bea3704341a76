#pragma once

// What a scan says of repeats and regimes, in the caller's rows.

#include <span>

#include "kalta/scan.hpp"
#include "regimes/regimes.hpp"
#include "repeats/repeats.hpp"
#include "scan/tracks.hpp"

namespace kalta::scanning {

/// Those of one channel, whose notes it adds to.
std::vector<ScanMotif> find_motifs(Tracks& tracks, std::int64_t channel,
                                   const repeats::Request& request, const Execution& execution);

/// Those of an examined channel, in `seconds` of one nominal core.
std::vector<regimes::Boundary> find_boundaries(const detect::Channel& channel, double seconds,
                                               const Execution& execution);

std::vector<RegimeChange> as_regime_changes(const Tracks& tracks, std::int64_t channel,
                                            std::span<const regimes::Boundary> boundaries);

/// In the order of their rows. What several columns of one id show within `near` rows is one
/// change, in the column where it is strongest.
std::vector<RegimeChange> merge_regime_changes(const Tracks& tracks,
                                               std::vector<RegimeChange> changes,
                                               std::int64_t near);

}  // namespace kalta::scanning
