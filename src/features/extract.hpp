#pragma once

#include "kalta/features.hpp"

namespace kalta::features {

/// One column of extract, for the function that has its feature's name.
Values extract_column(const BatchView& rows, std::string_view column, const Execution& execution);

}  // namespace kalta::features
