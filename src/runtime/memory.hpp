#pragma once

#include <string_view>

namespace kalta::runtime {

/// Throws InvalidArgument, ending in `advice`, if so many bytes are more than the machine has or
/// the process may use. Linux would grant them and kill the process later.
void require_host_memory(std::string_view operation, double bytes, std::string_view advice);

/// Asks for huge pages behind a large allocation that is still untouched: small ones can cost more
/// in faults than the work that fills them.
void prefer_huge_pages(void* first, std::size_t bytes);

}  // namespace kalta::runtime
