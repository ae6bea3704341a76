#pragma once

// The clGet...Info calls, which all end in a size, a buffer and the size that was needed.

#include <fmt/core.h>

#include <string>
#include <vector>

#include "backend/opencl/loader.hpp"

namespace kalta::opencl {

inline void check_query(cl_int status, cl_uint parameter) {
  if (status != CL_SUCCESS) fail(status, fmt::format("the query for {:#x}", parameter));
}

template <class T, class Function, class... Objects>
T query(Function function, cl_uint parameter, Objects... objects) {
  T value{};
  check_query(function(objects..., parameter, sizeof(T), &value, nullptr), parameter);
  return value;
}

template <class T, class Function, class... Objects>
std::vector<T> query_list(Function function, cl_uint parameter, Objects... objects) {
  constexpr std::size_t element = sizeof(T);
  std::size_t bytes = 0;
  check_query(function(objects..., parameter, 0, nullptr, &bytes), parameter);
  std::vector<T> values((bytes + element - 1) / element);
  if (bytes > 0)
    check_query(function(objects..., parameter, bytes, values.data(), nullptr), parameter);
  return values;
}

/// Without the terminator, or the blanks that some drivers pad with.
template <class Function, class... Objects>
std::string query_text(Function function, cl_uint parameter, Objects... objects) {
  const std::vector<char> characters = query_list<char>(function, parameter, objects...);
  std::string text(characters.begin(), characters.end());
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

template <class T>
T device_info(cl_device_id device, cl_device_info parameter) {
  return query<T>(api().clGetDeviceInfo, parameter, device);
}

inline std::string device_text(cl_device_id device, cl_device_info parameter) {
  return query_text(api().clGetDeviceInfo, parameter, device);
}

}  // namespace kalta::opencl
