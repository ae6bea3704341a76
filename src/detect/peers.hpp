#pragma once

#include <span>

#include "detect/channel.hpp"

namespace kalta::detect {

/// Among examined series of the same quantity, gives an event to each that differs from the rest
/// throughout: in its level, its spread, or how closely it follows them. None of that need be odd
/// within the series itself. Too small a group is left as it is.
void compare_peers(std::span<Channel* const> group, double threshold);

}  // namespace kalta::detect
