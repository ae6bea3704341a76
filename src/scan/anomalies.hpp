#pragma once

#include "kalta/scan.hpp"
#include "scan/tracks.hpp"

namespace kalta::scanning {

/// From the findings of the channels, fills in the anomalies, their count and the ranking.
/// `result.threshold` is set already.
void list_anomalies(const Tracks& tracks, std::int64_t top, ScanResult& result);

/// A score for each of the table's rows.
std::vector<double> row_scores(const Tracks& tracks, std::int64_t rows);

}  // namespace kalta::scanning
