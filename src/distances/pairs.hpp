#pragma once

#include <string_view>

#include "kalta/distances.hpp"

namespace kalta::distances {

/// The distances from `rows` to `others` or, if that is null, among `rows`. The options and the
/// lengths have been checked, and any channels interleaved.
Matrix measure_pairs(std::string_view operation, const BatchView& rows, const BatchView* others,
                     const Options& options, const Execution& execution);

}  // namespace kalta::distances
