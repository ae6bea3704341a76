#pragma once

// The features by name.

#include <string_view>

#include "features/plan.hpp"
#include "kalta/features.hpp"

namespace kalta::features {

/// The columns that a set or a feature stands for, or else `name` itself.
Names expand(std::string_view name);

/// Reads a column's name. Throws InvalidArgument, naming `operation`, if it is not one.
Request parse_column(std::string_view operation, std::string_view name);

}  // namespace kalta::features
