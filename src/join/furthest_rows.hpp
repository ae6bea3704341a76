#pragma once

#include <optional>
#include <vector>

#include "join/pruned_search.hpp"
#include "kalta/discords.hpp"
#include "runtime/monitor.hpp"

namespace kalta::join {

/// The discords of a join, from the few rows that could be one. The rows with the highest bounds
/// meet more and more columns until they fall behind; one that has met all and still leads is the
/// next discord. Returns nothing once the budget is spent. It advances `monitor` by up to `share`.
std::optional<std::vector<Discord>> furthest_rows(PrunedSearch& search, std::int64_t top,
                                                  runtime::Monitor& monitor, double share);

}  // namespace kalta::join
