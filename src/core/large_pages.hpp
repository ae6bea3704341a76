#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::detail {

/// Asks for fresh memory to come in large pages. Faulting in small ones can take longer than the
/// arithmetic that fills them.
inline void prefer_large_pages([[maybe_unused]] std::span<double> memory) {
#if defined(MADV_HUGEPAGE)
  constexpr std::uintptr_t page = 2 << 20;
  const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
  const std::uintptr_t first = (start + page - 1) / page * page;
  const std::uintptr_t end = (start + memory.size_bytes()) / page * page;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
}

/// The same for the room that a vector is given.
template <class T>
void reserve_large(std::vector<T>& values, std::int64_t size) {
  values.reserve(size);
  prefer_large_pages(
      {reinterpret_cast<double*>(values.data()), values.capacity() * sizeof(T) / sizeof(double)});
}

inline std::vector<double> large_vector(std::int64_t size, double value = 0) {
  std::vector<double> values;
  reserve_large(values, size);
  values.resize(size, value);
  return values;
}

}  // namespace kalta::detail
