#pragma once

#include <CL/cl.h>

#include <cstring>
#include <string>
#include <vector>

namespace kalta::testing {

/// The driver's side of a clGet...Info call.
struct Answer {
  std::size_t capacity;
  void* buffer;
  std::size_t* needed;

  cl_int bytes(const void* data, std::size_t size) const {
    if (buffer != nullptr && capacity < size) return CL_INVALID_VALUE;
    if (buffer != nullptr && size > 0) std::memcpy(buffer, data, size);
    if (needed != nullptr) *needed = size;
    return CL_SUCCESS;
  }
  template <class T>
  cl_int value(T value) const {
    return bytes(&value, sizeof(T));
  }
  template <class T>
  cl_int list(const std::vector<T>& values) const {
    return bytes(values.data(), values.size() * sizeof(T));
  }
  cl_int text(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
};

}  // namespace kalta::testing
