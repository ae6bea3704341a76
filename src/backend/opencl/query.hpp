#pragma once

// Asking a driver about its objects. The clGet...Info calls all end in a size, a buffer and the
// size that was needed.

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "backend/opencl/loader.hpp"
#include "kalta/opencl.hpp"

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

constexpr Version opencl_1_2 = {1, 2};

/// Reads "OpenCL <major>.<minor> ...", or throws Error.
Version parse_version(const std::string& text);

std::vector<std::string> split_words(const std::string& text);

template <class T, class Value>
bool contains(const std::vector<T>& values, const Value& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

/// A function of an extension that a device of the platform has claimed.
template <class Pointer>
Pointer required_function(const Platform& platform, const std::string& name) {
  if (const auto function = platform.function<Pointer>(name)) return function;
  fail(CL_INVALID_OPERATION, "finding " + name, platform.name() + " does not provide it");
}

template <class Handle>
Handle not_null(Handle handle, std::string_view kind) {
  if (handle == nullptr) throw InvalidArgument(fmt::format("OpenCL: the {} handle is null", kind));
  return handle;
}

}  // namespace kalta::opencl
