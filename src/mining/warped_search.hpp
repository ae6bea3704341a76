#pragma once

#include <cstdint>
#include <vector>

#include "core/monitor.hpp"
#include "mining/distance_row.hpp"
#include "mining/matches.hpp"

namespace kalta::mining {

/// The warped distance from the only window of `query` to each window of `series`, or infinity for
/// one that cannot be among the matches wanted. Call it in an arena. It advances `monitor` by 1.
std::vector<double> warped_distances(const Metric& metric, const Side& query, const Side& series,
                                     std::int64_t band, const Wanted& wanted,
                                     detail::Monitor& monitor);

}  // namespace kalta::mining
