#pragma once

// The memory that a random::Generator writes to.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <ranges>
#include <vector>

#include "kalta/device.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta::random {

class DeviceArray;

/// Contiguous values in the caller's memory, aligned to their type. A vector, an array, a span or a
/// DeviceArray converts to one. Throws StatusError for a negative size, or a pointer that is null
/// or misaligned.
class KALTA_API Output {
 public:
  template <std::ranges::contiguous_range Range>
  requires Sample<std::ranges::range_value_t<Range>> Output(Range&& values)
      : Output(std::ranges::data(values), dtype_of<std::ranges::range_value_t<Range>>(),
               std::ssize(values)) {}
  Output(DeviceArray& array);
  /// Host memory.
  Output(void* first, DType dtype, std::int64_t size) : Output(Backend::cpu, first, dtype, size) {}

  /// CUDA device memory. The work runs on the default stream, and fill() waits for it.
  static Output cuda(void* first, DType dtype, std::int64_t size);
  /// The work is queued on `stream`, a cudaStream_t, and fill() does not wait.
  static Output cuda(void* first, DType dtype, std::int64_t size, void* stream);
  /// The start of `buffer`, a cl_mem in the context that Kalta has for the generator's device.
  static Output opencl(void* buffer, DType dtype, std::int64_t size);

  /// Backend::cpu for host memory.
  [[nodiscard]] Backend backend() const noexcept { return backend_; }
  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] DType dtype() const noexcept { return dtype_; }
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] std::optional<void*> stream() const noexcept { return stream_; }

 private:
  Output(Backend backend, void* data, DType dtype, std::int64_t size);

  Backend backend_;
  void* data_;
  DType dtype_;
  std::int64_t size_;
  std::optional<void*> stream_;
};

namespace detail {

/// Throws StatusError unless `count` values of `dtype` could fit in the host's memory.
KALTA_API void check_host_count(std::int64_t count, DType dtype);
[[noreturn]] KALTA_API void throw_allocation_failed(std::int64_t count, DType dtype,
                                                    const Device& device);

template <class T>
std::vector<T> host_vector(std::int64_t count) {
  check_host_count(count, dtype_of<T>());
  try {
    return std::vector<T>(static_cast<std::size_t>(count));
  } catch (const std::bad_alloc&) {
    throw_allocation_failed(count, dtype_of<T>(), "cpu");
  }
}

}  // namespace detail

/// Values in one device's memory, which for the CPU is the host's. Copies share the memory, and the
/// last of them frees it.
class KALTA_API DeviceArray {
 public:
  /// The values start uninitialised. Throws StatusError if they cannot be allocated.
  DeviceArray(std::int64_t size, DType dtype, const Device& device = {});

  /// A host pointer, a CUDA device pointer or a cl_mem, as DLPack expects; null if size() is 0.
  [[nodiscard]] void* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] DType dtype() const noexcept { return dtype_; }
  /// Never "auto".
  [[nodiscard]] const Device& device() const noexcept { return device_; }

  /// Copies the values to host memory of the same type and size.
  void copy_to(const Output& host) const;

  template <Sample T>
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values = detail::host_vector<T>(size_);
    copy_to(values);
    return values;
  }

 private:
  Device device_;
  DType dtype_;
  std::int64_t size_;
  std::shared_ptr<void> memory_;
};

}  // namespace kalta::random
