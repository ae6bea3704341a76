#pragma once

#include <cstdint>
#include <vector>

#include "kalta/scan.hpp"

namespace kalta::scanning {

/// Adds the results of single channels to `whole`. What several columns show in the same rows is
/// one event, which belongs to the column where it is strongest. A note that all share is given
/// once.
void merge_channels(std::vector<ScanResult> parts, std::int64_t top, ScanResult& whole);

}  // namespace kalta::scanning
