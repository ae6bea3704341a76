#pragma once

#include <string_view>

namespace kalta::detail {

/// Throws InvalidArgument, ending in `advice`, if so many bytes are more than the machine has or
/// the process may use. Linux would grant them and kill the process later.
void require_host_memory(std::string_view operation, double bytes, std::string_view advice);

}  // namespace kalta::detail
