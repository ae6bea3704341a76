#pragma once

#include <string_view>

#include "kalta/export.hpp"

namespace kalta {

/// The version of the library that is loaded, as "major.minor.patch".
KALTA_API std::string_view version() noexcept;

}  // namespace kalta
