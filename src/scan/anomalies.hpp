#pragma once

#include <cstdint>
#include <vector>

#include "kalta/matrix_profile.hpp"
#include "kalta/scan.hpp"
#include "scan/grid.hpp"

namespace kalta::scanning {

/// Merges the discords of the grid's normalised and plain profiles into one list of distinct
/// events.
std::vector<Anomaly> rank_anomalies(const Grid& grid, const MatrixProfile& normalized,
                                    const MatrixProfile& plain, std::int64_t top);

}  // namespace kalta::scanning
