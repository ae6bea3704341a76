#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kalta/timeline.hpp"

namespace kalta::scanning {

/// The times of `rows`, which are in the order in which they were logged, with any change to or
/// from summer time undone. Such a change is a jump of exactly an hour, early on a Sunday in spring
/// or autumn, in times without a zone.
std::vector<std::int64_t> steady_times(const std::vector<std::int64_t>& rows, const Timeline& times,
                                       std::vector<std::string>& notes);

}  // namespace kalta::scanning
