#pragma once

#include <span>

#include "detect/channel.hpp"

namespace kalta::detect {

/// The fewest series whose median one of them cannot sway.
inline constexpr std::size_t fewest_peers = 8;

/// At each time of the longest of the series, the median of all. Their scales are alike already.
Series median_of(std::span<const Series* const> series);

}  // namespace kalta::detect
