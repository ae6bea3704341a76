#pragma once

// Allocating, copying and launching on CUDA. Include it only where KALTA_HAS_CUDA is 1.
//
//   const cuda::ScopedDevice current(device);
//   cuda::Stream stream(device);
//   cuda::Buffer<double> values(device, host.size());
//   values.write(host, stream);
//   scale<<<blocks, threads, 0, stream.get()>>>(values.data());
//   cuda::check_launch("scale");
//   values.read(host, stream);

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/device_memory.hpp"
#include "kalta/device.hpp"

namespace kalta::cuda {

/// Throws DeviceError, naming `call`, unless `status` is cudaSuccess.
void check(cudaError_t status, std::string_view call);

/// Throws DeviceError if this thread's last launch was refused.
inline void check_launch(std::string_view kernel) { check(cudaGetLastError(), kernel); }

/// CUDA's number for a single CUDA device.
int ordinal(const Device& device);

const cudaDeviceProp& properties(const Device& device);

/// Makes a device current on this thread, and restores the caller's at the end of the scope. Throws
/// DeviceUnavailable in a forked child, as Stream and Buffer do.
class ScopedDevice {
 public:
  explicit ScopedDevice(const Device& device);
  ~ScopedDevice();
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;

 private:
  int previous_ = 0;
  int current_;
};

/// A stream that does not wait for the default stream.
class Stream {
 public:
  explicit Stream(const Device& device);

  [[nodiscard]] cudaStream_t get() const noexcept { return stream_.get(); }
  /// Waits for everything queued, and throws DeviceError if any of it failed.
  void synchronize() const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const noexcept;
  };
  std::unique_ptr<CUstream_st, Destroy> stream_;
};

/// Untyped device memory, counted in the device's ledger.
class Allocation {
 public:
  Allocation() = default;
  Allocation(const Device& device, std::size_t bytes);

  [[nodiscard]] std::byte* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t bytes() const noexcept {
    return memory_ ? memory_.get_deleter().bytes : 0;
  }

  void write(std::size_t offset, std::span<const std::byte> from, const Stream& stream);
  void read(std::size_t offset, std::span<std::byte> to, const Stream& stream) const;
  void fill(std::span<const std::byte> pattern, const Stream& stream);

 private:
  struct Free {
    void operator()(std::byte* memory) const noexcept;
    std::shared_ptr<detail::MemoryLedger> ledger;
    std::size_t bytes;
  };
  std::unique_ptr<std::byte, Free> memory_{nullptr, Free{nullptr, 0}};
};

/// An uninitialised array in device memory. Copies and fills take their turn in the stream; when
/// write or read returns, the host memory is free to use.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Device& device, std::size_t size)
      : memory_(device, detail::array_bytes(size, sizeof(T))) {}

  [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(memory_.data()); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_.bytes() / sizeof(T); }

  void write(std::span<const T> from, const Stream& stream, std::size_t first = 0) {
    detail::check_buffer_range(first, from.size(), size());
    memory_.write(first * sizeof(T), std::as_bytes(from), stream);
  }
  void read(std::span<T> to, const Stream& stream, std::size_t first = 0) const {
    detail::check_buffer_range(first, to.size(), size());
    memory_.read(first * sizeof(T), std::as_writable_bytes(to), stream);
  }
  void fill(const T& value, const Stream& stream) {
    memory_.fill(std::as_bytes(std::span(&value, 1)), stream);
  }

 private:
  Allocation memory_;
};

}  // namespace kalta::cuda
