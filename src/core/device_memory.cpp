#include "core/device_memory.hpp"

#include <fmt/core.h>

#include <limits>
#include <new>

#include "kalta/error.hpp"

namespace kalta::detail {

std::size_t array_bytes(std::size_t count, std::size_t element_size) {
  if (count > std::numeric_limits<std::int64_t>::max() / element_size) throw std::bad_alloc();
  return count * element_size;
}

void check_buffer_range(std::size_t first, std::size_t count, std::size_t size) {
  if (first > size || count > size - first) {
    throw Error(fmt::format("device buffer: {} elements from {} do not fit in a buffer of {}",
                            count, first, size));
  }
}

}  // namespace kalta::detail
