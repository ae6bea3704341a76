#pragma once

#include <vector>

#include "detect/event.hpp"
#include "detect/evidence.hpp"

namespace kalta::detect {

/// Every event that scores over `threshold` or is a suspect, and at least the best `spare` that do
/// not. They do not overlap. The evidence that those over the threshold explain is cleared. `cycle`
/// is the length of the series' own cycle, or 0.
std::vector<Event> find_events(Evidence& evidence, const Subject& subject, double threshold,
                               std::int64_t spare, std::int64_t cycle);

}  // namespace kalta::detect
