#pragma once

#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "profile/checkpoint.hpp"
#include "profile/crew.hpp"
#include "profile/engine.hpp"
#include "profile/state.hpp"

namespace kalta::profile {

struct Plan {
  const Join& join;
  const std::vector<Crew>& crews;
  const Tuning& tuning;
  const Execution& execution;
  /// No tile starts after so many seconds.
  std::optional<double> seconds;
  /// Null for none.
  const Checkpoint* checkpoint = nullptr;
};

/// Searches the tiles of `state`, and leaves in it those for which there was no time. Workers take
/// tiles in proportion to their speed. When a device fails its tiles go back to the others, and the
/// caller is warned; the last one's error is thrown.
Report search_tiles(const Plan& plan, State& state, detail::Monitor& monitor);

}  // namespace kalta::profile
