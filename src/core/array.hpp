#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace kalta::detail {

/// Leaves new elements unwritten, so that the threads which fill a large array also share the cost
/// of its page faults.
template <class T>
struct UninitialisedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = UninitialisedAllocator<U>;
  };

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
