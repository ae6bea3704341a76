#pragma once

// find_discords and find_motifs with the controls that tests and benchmarks need.

#include <span>
#include <vector>

#include "backend/join/tuning.hpp"
#include "join/request.hpp"
#include "kalta/discords.hpp"
#include "kalta/motifs.hpp"

namespace kalta::mining {

std::vector<Discord> discords_of(const join::Request& request, std::int64_t top,
                                 const Execution& execution, const join::Tuning& tuning = {});

std::vector<std::vector<Discord>> discords_of_each(const join::Request& request,
                                                   std::span<const std::int64_t> windows,
                                                   std::int64_t top, const Execution& execution);

std::vector<Motif> motifs_of(const join::Request& request, const MotifOptions& options,
                             const Execution& execution, const join::Tuning& tuning = {});

}  // namespace kalta::mining
