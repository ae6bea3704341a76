#pragma once

#include <span>

#include "detect/channel.hpp"

namespace kalta::detect {

/// Predicts each examined channel from a few others. Where that beats its own expectation, what is
/// left is examined as a series, and its events are added to the channel's. Call it in an arena. It
/// advances `monitor` by `plans[i].other_seconds` for channel i.
void examine_relations(std::span<Channel> channels, std::span<const Plan> plans, double threshold,
                       std::int64_t spare, const Execution& execution, runtime::Monitor& monitor);

}  // namespace kalta::detect
