#pragma once

#include <string>
#include <string_view>

namespace kalta::report {

/// The files of page/ as one, with `json` as its data.
std::string page_with(std::string_view json);

}  // namespace kalta::report
