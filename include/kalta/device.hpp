#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/partition.hpp"

namespace kalta {

namespace detail {
struct DeviceState;
}

enum class Backend { automatic = 0, cpu = 1, cuda = 2, opencl = 4 };

/// "auto", "cpu", "cuda" or "opencl".
KALTA_API std::string_view to_string(Backend backend);

/// What a device is, whether or not Kalta can use it.
struct DeviceInfo {
  std::string id;
  std::string name;
  Backend backend = Backend::automatic;
  std::int64_t memory_bytes = 0;
  /// Hardware threads on the CPU, multiprocessors on CUDA, compute units on OpenCL.
  int compute_units = 0;
  bool has_fp64 = false;
  bool is_gpu = false;
  /// Why no operation can run on it; empty if they can.
  std::string why_unavailable;
};

/// Where an operation runs: one device, a part of one, several, or "auto". A Device is immutable,
/// cheap to copy and safe to share among threads. Neither "auto" nor "cpu" touches a driver.
class KALTA_API Device {
 public:
  /// The current device: the last one set, or else the one KALTA_DEVICE names, or else "auto".
  Device();
  /// The device with this id: "auto", "cpu", "cuda:0", "opencl:0", a part such as "cpu/2" or
  /// "opencl:0/2", or a comma list. Throws DeviceUnavailable, with the reason, if it is absent or
  /// unfit.
  Device(std::string_view id);
  Device(const char* id) : Device(std::string_view(id == nullptr ? "" : id)) {}
  Device(const std::string& id) : Device(std::string_view(id)) {}

  // Declaring the copies leaves out the moves, so that no Device is ever empty.
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;
  ~Device() = default;

  /// Several devices that share each job. Throws InvalidArgument if there is none, or if one is
  /// "auto" or appears twice.
  static Device join(const std::vector<Device>& devices);

  /// "auto" has the CPU's memory and units. A list has the sums of its members', and their back
  /// end if they have the same, or else Backend::automatic.
  [[nodiscard]] const DeviceInfo& info() const noexcept;
  [[nodiscard]] std::string id() const { return info().id; }
  [[nodiscard]] std::string name() const { return info().name; }
  [[nodiscard]] Backend backend() const noexcept { return info().backend; }
  [[nodiscard]] std::int64_t memory_bytes() const noexcept { return info().memory_bytes; }
  [[nodiscard]] int compute_units() const noexcept { return info().compute_units; }
  [[nodiscard]] bool has_fp64() const noexcept { return info().has_fp64; }
  [[nodiscard]] bool is_gpu() const noexcept { return info().is_gpu; }
  [[nodiscard]] bool is_auto() const noexcept { return info().id == "auto"; }

  /// The single devices of a list. A single device is its own only member.
  [[nodiscard]] std::vector<Device> members() const;

  /// Disjoint parts of the CPU or of an OpenCL device, each of which runs any operation. The parts
  /// of separate calls may overlap. Throws InvalidArgument for a request that the device cannot
  /// meet, and DeviceError if an OpenCL driver does not support it or refuses it.
  [[nodiscard]] std::vector<Device> partition(const Partition& how = Equally{}) const;

  friend bool operator==(const Device& a, const Device& b) noexcept {
    return a.info().id == b.info().id;
  }

 private:
  friend struct detail::DeviceState;
  explicit Device(std::shared_ptr<const detail::DeviceState> state) noexcept;

  std::shared_ptr<const detail::DeviceState> state_;
};

/// Prints the id.
KALTA_API std::ostream& operator<<(std::ostream& out, const Device& device);

/// Every whole device of a back end, fit or not, or of all back ends for Backend::automatic. It
/// starts the drivers it asks. A back end that is missing has none.
KALTA_API std::vector<DeviceInfo> list_devices(Backend backend = Backend::automatic);

/// Why a back end has no device that Kalta can use; empty if it has one.
KALTA_API std::string why_unavailable(Backend backend);

/// The back ends that have a device Kalta can use. The CPU is always the first.
KALTA_API std::vector<Backend> available_backends();

/// The size of list_devices(backend).
KALTA_API int device_count(Backend backend = Backend::automatic);

/// The device of operations that are given none. The process has one, which any thread may get or
/// set; a job that has begun keeps the device it began with.
KALTA_API Device current_device();
KALTA_API void set_device(const Device& device);

/// The back end of the current device.
KALTA_API Backend current_backend();
/// Makes a back end's first usable device the current one; Backend::automatic sets "auto". Throws
/// DeviceUnavailable, leaving the current device as it was, if there is none.
KALTA_API void set_backend(Backend backend);

/// Kalta's version, then a line for each member of the device, with its back end, name and size.
KALTA_API std::string describe(const Device& device = {});

/// The most memory that a job may hold on each CUDA or OpenCL device, in GB of 10^9 bytes; 0 for as
/// much as the device can spare. It starts as KALTA_MEMORY_BUDGET_GB, or else 0.
KALTA_API double memory_budget_gb();
/// Throws InvalidArgument unless `gigabytes` is finite and not negative.
KALTA_API void set_memory_budget_gb(double gigabytes);

}  // namespace kalta
