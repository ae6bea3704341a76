#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kalta/timeline.hpp"

namespace kalta::tables {

/// Whether a time on the local clock is early on a Sunday in spring or autumn.
bool clocks_may_change(std::int64_t time);

/// The times of `rows`, which are in the order in which they were logged, with any change to or
/// from summer time undone. Such a change is a jump of exactly an hour, when the clocks may change,
/// in times without a zone.
std::vector<std::int64_t> steady_times(const std::vector<std::int64_t>& rows, const Timeline& times,
                                       std::vector<std::string>& notes);

}  // namespace kalta::tables
