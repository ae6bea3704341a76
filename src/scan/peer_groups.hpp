#pragma once

#include <vector>

#include "scan/tracks.hpp"

namespace kalta::scanning {

/// The channels that measure the same thing in different places: those whose names differ only in
/// their numbers, and of the rest, the ids of one column, or fifty columns and more.
std::vector<std::vector<detect::Channel*>> peer_groups(Tracks& tracks);

}  // namespace kalta::scanning
