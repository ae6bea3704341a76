#pragma once

// Allocating, copying and launching on OpenCL. A device has one context and one in-order queue,
// made on first use, and any thread may use them.
//
//   opencl::Buffer<double> values(device, host.size());
//   values.write(host);
//   opencl::Kernel scale(device, embedded::scale_source, "scale", "-DLANES=64");
//   scale.launch({.groups = 10, .lanes = 64}, values, 2.0);
//   values.read(host);

#include <atomic>
#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "backend/opencl/loader.hpp"
#include "core/device_memory.hpp"
#include "kalta/opencl.hpp"

namespace kalta::opencl {

struct Limits {
  /// The most work-items in a group. A kernel may allow fewer.
  std::size_t max_lanes = 0;
  std::size_t local_memory_bytes = 0;
  /// The largest single buffer, often a quarter of the device's memory.
  std::size_t max_buffer_bytes = 0;
  Version version;
};

/// The OpenCL objects behind one Device.
class Runtime {
 public:
  explicit Runtime(const ComputeDevice& device);

  /// That of a single OpenCL device. It lives as long as the Device does.
  static Runtime& of(const Device& device);

  [[nodiscard]] cl_device_id device() const noexcept { return device_.get(); }
  [[nodiscard]] const ComputeDevice& compute_device() const noexcept { return device_; }
  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
  [[nodiscard]] bool is_warm() const noexcept { return is_warm_; }
  cl_context context();
  cl_command_queue queue();

  /// Builds a program once in the process, and through the program cache once on the machine.
  /// Throws DeviceError with the compiler's log.
  cl_program program(std::string_view source, std::string_view options);

  /// Waits for everything queued.
  void finish();

 private:
  void warm_up();

  // Members are released from the last to the first, which is the order that drivers need.
  ComputeDevice device_;
  Limits limits_;
  std::atomic<bool> is_warm_ = false;
  std::mutex warm_up_mutex_;
  std::optional<Context> context_;
  Shared<cl_command_queue> queue_;
  std::mutex programs_mutex_;
  std::map<std::string, Shared<cl_program>> programs_;
};

/// Waits for everything queued on a device.
inline void finish(const Device& device) { Runtime::of(device).finish(); }

/// Untyped device memory, counted in the device's ledger.
class Allocation {
 public:
  Allocation() = default;
  Allocation(const Device& device, std::size_t bytes);

  [[nodiscard]] cl_mem get() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t bytes() const noexcept {
    return memory_ ? memory_.get_deleter().bytes : 0;
  }

  void write(std::size_t offset, std::span<const std::byte> from);
  void read(std::size_t offset, std::span<std::byte> to) const;
  void fill(std::span<const std::byte> pattern);

 private:
  struct Release {
    void operator()(cl_mem memory) const noexcept;
    std::shared_ptr<const detail::DeviceState> device;
    std::size_t bytes;
  };

  [[nodiscard]] cl_command_queue queue() const;

  std::unique_ptr<_cl_mem, Release> memory_{nullptr, Release{nullptr, 0}};
};

/// An uninitialised array in device memory; a kernel sees an empty one as a null pointer. Copies
/// and fills take their turn in the queue; when write or read returns, the host memory is free to
/// use.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Device& device, std::size_t size)
      : memory_(device, detail::array_bytes(size, sizeof(T))) {}

  [[nodiscard]] cl_mem get() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_.bytes() / sizeof(T); }

  void write(std::span<const T> from, std::size_t first = 0) {
    detail::check_buffer_range(first, from.size(), size());
    memory_.write(first * sizeof(T), std::as_bytes(from));
  }
  void read(std::span<T> to, std::size_t first = 0) const {
    detail::check_buffer_range(first, to.size(), size());
    memory_.read(first * sizeof(T), std::as_writable_bytes(to));
  }
  void fill(const T& value) {
    static_assert(std::has_single_bit(sizeof(T)) && sizeof(T) <= sizeof(cl_double16),
                  "OpenCL fills only with patterns the size of one of its own types");
    memory_.fill(std::as_bytes(std::span(&value, 1)));
  }

 private:
  Allocation memory_;
};

/// A one-dimensional launch of `groups` work-groups. Use few distinct values of `lanes`, as PoCL
/// compiles a kernel again for each.
struct Grid {
  std::size_t groups = 1;
  std::size_t lanes = 1;
};

/// The argument for a `__local` pointer.
struct LocalMemory {
  std::size_t bytes = 0;
};

/// One kernel of a program. Several threads may launch it at once.
class Kernel {
 public:
  /// Costs microseconds once the program is built. `source` is OpenCL C 1.2 unless `options` says
  /// otherwise.
  Kernel(const Device& device, std::string_view source, std::string name,
         std::string_view options = {});

  /// The most work-items that a group of this kernel may have.
  [[nodiscard]] std::size_t max_lanes() const;

  /// Queues the kernel and returns. An argument is a Buffer, a cl_mem, a LocalMemory, or a number
  /// or struct of exactly the parameter's type, or its bytes.
  template <class... Arguments>
  void launch(Grid grid, const Arguments&... arguments) const {
    fork_guard.enter();
    const std::scoped_lock lock(*mutex_);
    [[maybe_unused]] cl_uint index = 0;
    (set(index++, arguments), ...);
    enqueue(grid);
  }

 private:
  template <class T>
  void set(cl_uint index, const T& value) const {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                  !std::is_same_v<T, bool>);
    set_bytes(index, sizeof(T), &value);
  }
  template <class T>
  void set(cl_uint index, const Buffer<T>& buffer) const {
    set(index, buffer.get());
  }
  void set(cl_uint index, std::span<const std::byte> bytes) const {
    set_bytes(index, bytes.size(), bytes.data());
  }
  void set(cl_uint index, cl_mem memory) const { set_bytes(index, sizeof(cl_mem), &memory); }
  void set(cl_uint index, LocalMemory local) const { set_bytes(index, local.bytes, nullptr); }

  void set_bytes(cl_uint index, std::size_t size, const void* value) const;
  void enqueue(Grid grid) const;

  Device device_;
  std::string name_;
  Shared<cl_kernel> kernel_;
  /// Arguments are state of the kernel object, so setting them and launching is one step.
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();
};

}  // namespace kalta::opencl
