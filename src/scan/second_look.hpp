#pragma once

#include "kalta/execution.hpp"
#include "scan/neighbors.hpp"
#include "scan/views.hpp"
#include "scan/yardstick.hpp"

namespace kalta::scanning {

/// Measures the most suspect stretches again, against all of the series but themselves, and updates
/// their `neighbors`. That uncovers an anomaly that matched its twin or its own later part, and
/// clears a stretch whose match lay in another piece. It needs left and right distances.
void take_second_look(const Views& views, const Yardstick& yardstick, Neighbors& neighbors,
                      const Execution& execution);

}  // namespace kalta::scanning
