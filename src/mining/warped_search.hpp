#pragma once

#include <cstdint>
#include <vector>

#include "backend/join/row_measurer.hpp"
#include "join/checkpoint.hpp"
#include "mining/matches.hpp"
#include "runtime/monitor.hpp"

namespace kalta::mining {

/// The warped distance from the only window of `query` to each window of the series, or infinity
/// for one that cannot be among the matches wanted. Call it in an arena. It advances `monitor`
/// by 1.
std::vector<double> warped_distances(const join::RowJob& job, join::RowMeasurer& measurer,
                                     const join::Side& query, const Wanted& wanted,
                                     join::Checkpoint& checkpoint, runtime::Monitor& monitor);

}  // namespace kalta::mining
