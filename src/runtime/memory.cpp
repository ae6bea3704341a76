#include "runtime/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <memory>

#include "kalta/error.hpp"
#include "runtime/machine.hpp"

namespace kalta::runtime {

void require_host_memory(std::string_view operation, double bytes, std::string_view advice) {
  auto limit = static_cast<double>(memory_bytes());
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

void prefer_huge_pages(void* first, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, first, bytes) != nullptr) {
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace kalta::runtime
