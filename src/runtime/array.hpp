#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/memory.hpp"

namespace kalta::runtime {

template <class T>
void reserve_large(std::vector<T>& values, std::int64_t size) {
  values.reserve(size);
  prefer_huge_pages(values.data(), values.capacity() * sizeof(T));
}

inline std::vector<double> large_vector(std::int64_t size, double value = 0) {
  std::vector<double> values;
  reserve_large(values, size);
  values.resize(size, value);
  return values;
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

}  // namespace kalta::runtime
