#pragma once

#include <vector>

#include "detect/channel.hpp"

namespace kalta::scanning {

/// The first sample of the normal stretch that is most like the event: in the baseline, or else in
/// the series, clear of the event itself and of all that score over `threshold`. A long series is
/// searched near the event only.
std::int64_t nearest_normal(const detect::Channel& channel, const detect::Event& event,
                            double threshold);

}  // namespace kalta::scanning
