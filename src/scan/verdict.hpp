#pragma once

#include "kalta/scan.hpp"

namespace kalta::scanning {

/// Sets the verdict and its sentence, from the anomalies and what was not examined.
void give_verdict(ScanResult& result);

}  // namespace kalta::scanning
