#include "core/host_memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "kalta/error.hpp"

namespace kalta::detail {

void require_host_memory(std::string_view operation, double bytes, std::string_view advice) {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit allowed{};
    if (getrlimit(resource, &allowed) == 0) {
      limit = std::min(limit, static_cast<double>(allowed.rlim_cur));
    }
  }
  if (bytes <= limit) return;
  throw InvalidArgument(fmt::format(
      "{}: the job needs about {:.3g} GB of memory, but this process may use {:.3g} GB; {}",
      operation, bytes / 1e9, limit / 1e9, advice));
}

}  // namespace kalta::detail
