#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "profile/crew.hpp"
#include "profile/engine.hpp"
#include "profile/nearest.hpp"

namespace kalta::profile {

/// Searches every tile of a join. Workers take tiles in proportion to their speed. When a device
/// fails its tiles go back to the others, and the caller is warned; the last one's error is thrown.
Report search_tiles(const Join& join, const std::vector<Crew>& crews, const Tuning& tuning,
                    Nearest& nearest, const Execution& execution, detail::Monitor& monitor);

}  // namespace kalta::profile
