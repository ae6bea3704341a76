#pragma once

#include <string>

#include "kalta/inspect.hpp"

namespace kalta::cli {

/// For people.
std::string as_text(const Inspection& inspection);
/// For programs.
std::string as_json(const Inspection& inspection);

}  // namespace kalta::cli
