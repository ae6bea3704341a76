#pragma once

#include <optional>
#include <span>
#include <vector>

#include "detect/blocks.hpp"

namespace kalta::detect {

/// If the series has a few abrupt steps, takes them out of its blocks and returns how far they have
/// displaced each sample; otherwise nothing. The side that counts as undisplaced is the one nearest
/// to `home`, or without that the first, unless it is brief.
std::vector<float> undo_steps(std::span<const double> values, std::optional<double> home,
                              Blocks& blocks);

}  // namespace kalta::detect
