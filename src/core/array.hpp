#pragma once

#include <sys/mman.h>

#include <memory>
#include <utility>
#include <vector>

namespace kalta::detail {

/// Asks for huge pages behind a large allocation that is still untouched: small ones can cost more
/// in faults than the work that fills them.
inline void prefer_huge_pages(void* first, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, first, bytes) != nullptr) {
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

/// Leaves new elements unwritten, so that the threads which fill a large array also share the cost
/// of its page faults.
template <class T>
struct UninitialisedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = UninitialisedAllocator<U>;
  };

  [[nodiscard]] T* allocate(std::size_t count) {
    T* first = std::allocator<T>::allocate(count);
    prefer_huge_pages(first, count * sizeof(T));
    return first;
  }

  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
      ::new (static_cast<void*>(place)) U;
    } else {
      std::construct_at(place, std::forward<Arguments>(arguments)...);
    }
  }
};

template <class T>
using Array = std::vector<T, UninitialisedAllocator<T>>;

}  // namespace kalta::detail
