#include "random/memory.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "backend/driver.hpp"
#include "kalta/random.hpp"

namespace kalta::random {
namespace {

std::string_view type_name(DType dtype) {
  static constexpr auto names =
      std::to_array<std::string_view>({"float64", "float32", "int8", "int16", "int32", "int64",
                                       "uint8", "uint16", "uint32", "uint64"});
  return names.at(static_cast<std::size_t>(dtype));
}

void check_not_negative(std::int64_t count) {
  if (count >= 0) return;
  throw StatusError(Status::out_of_range,
                    fmt::format("random: the count is {}; use 0 or more", count));
}

void check_count(std::int64_t count, DType dtype, const Device& device) {
  check_not_negative(count);
  // The kernel may grant more than there is, and kill the process when that is written.
  if (static_cast<std::size_t>(count) > device.memory_bytes() / bytes_of(dtype)) {
    detail::throw_allocation_failed(count, dtype, device);
  }
}

std::shared_ptr<void> allocate_host(std::size_t bytes) {
  constexpr std::size_t alignment = 256;  // As DLPack asks.
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  return {memory, std::free};
}

}  // namespace

std::string_view name_of(DType dtype) { return type_name(dtype); }

Device single_device(const Device& device) {
  if (device.is_auto()) return "cpu";
  if (const std::vector<Device> members = device.members(); members.size() > 1) {
    throw DeviceUnavailable(fmt::format("random: a stream lives on one device, not on {}; use {}",
                                        device.id(), members.front().id()));
  }
  return device;
}

void check_memory_is_on(const Device& device, const Output& output) {
  if (output.backend() == device.backend()) return;
  throw StatusError(Status::type_error,
                    fmt::format("random: the output is {} memory, but the generator is on {}; use "
                                "host memory, or a generator on the output's device",
                                to_string(output.backend()), device.id()));
}

void detail::check_host_count(std::int64_t count, DType dtype) {
  static const Device host("cpu");
  check_count(count, dtype, host);
}

void detail::throw_allocation_failed(std::int64_t count, DType dtype, const Device& device) {
  throw StatusError(
      Status::allocation_failed,
      fmt::format("random: {} {} values need {:.4g} GB, more than is free of the {:.4g} GB on {}; "
                  "ask for fewer at a time",
                  count, name_of(dtype), 1e-9 * static_cast<double>(count) * bytes_of(dtype),
                  1e-9 * static_cast<double>(device.memory_bytes()), device.id()));
}

Output::Output(Backend backend, void* data, DType dtype, std::int64_t size)
    : backend_(backend), data_(data), dtype_(dtype), size_(size) {
  check_not_negative(size);
  if (size > 0 && (data == nullptr || (backend != Backend::opencl &&
                                       reinterpret_cast<std::uintptr_t>(data) % bytes_of(dtype)))) {
    throw StatusError(Status::out_of_range,
                      fmt::format("random: the output is at {}; give it memory aligned for {}",
                                  data, name_of(dtype)));
  }
}

Output::Output(DeviceArray& array)
    : Output(array.device().backend(), array.data(), array.dtype(), array.size()) {}

Output Output::cuda(void* first, DType dtype, std::int64_t size) {
  return {Backend::cuda, first, dtype, size};
}

Output Output::cuda(void* first, DType dtype, std::int64_t size, void* stream) {
  Output output = cuda(first, dtype, size);
  output.stream_ = stream;
  return output;
}

Output Output::opencl(void* buffer, DType dtype, std::int64_t size) {
  return {Backend::opencl, buffer, dtype, size};
}

DeviceArray::DeviceArray(std::int64_t size, DType dtype, const Device& device)
    : device_(single_device(device)), dtype_(dtype), size_(size) {
  check_count(size, dtype, device_);
  if (size == 0) return;
  const std::size_t bytes = size * bytes_of(dtype);
  try {
    memory_ = device_.backend() == Backend::cpu
                  ? allocate_host(bytes)
                  : backend::driver_of(device_).make_random_queue(device_)->allocate(bytes);
  } catch (const std::bad_alloc&) {
    detail::throw_allocation_failed(size, dtype, device_);
  }
}

void DeviceArray::copy_to(const Output& host) const {
  if (host.backend() != Backend::cpu || host.dtype() != dtype_ || host.size() != size_) {
    throw StatusError(Status::type_error,
                      fmt::format("random: copy_to needs host memory for exactly {} {} values",
                                  size_, name_of(dtype_)));
  }
  if (size_ == 0) return;
  const std::size_t bytes = size_ * bytes_of(dtype_);
  if (device_.backend() == Backend::cpu) {
    std::memmove(host.data(), data(), bytes);
  } else {
    backend::driver_of(device_).make_random_queue(device_)->download(
        data(), {static_cast<std::byte*>(host.data()), bytes});
  }
}

}  // namespace kalta::random
