#pragma once

#include "kalta/distances.hpp"

namespace kalta::distances {

/// The options and the lengths have been checked, and any channels interleaved.
Neighbors nearest_series(const BatchView& rows, const BatchView& others, std::int64_t k,
                         const Options& options, const Execution& execution);

}  // namespace kalta::distances
