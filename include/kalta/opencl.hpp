#pragma once

// OpenCL platforms, devices, sub-devices, contexts and accelerators. This header needs the Khronos
// headers, but a program that uses it need not link OpenCL: Kalta opens the loader on first use.
//
// A failed driver call throws DeviceError. Where there is no OpenCL library, or in a child forked
// after the first call, everything throws DeviceUnavailable. Objects are immutable and safe to
// share among threads. Copies share one driver reference, which the last of them releases.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kalta/device.hpp"
#include "kalta/error.hpp"
#include "kalta/export.hpp"
#include "kalta/partition.hpp"

namespace kalta::opencl {

class ComputeDevice;
class Context;
struct DeviceReference;

/// What becomes of the caller's reference to a raw handle.
enum class Ownership {
  /// The object takes it over, and the caller must not release it.
  adopt,
  /// The object makes a reference of its own, and the caller keeps theirs.
  retain,
};

enum class DeviceType : cl_device_type {
  platform_default = 1,
  cpu = 2,
  gpu = 4,
  accelerator = 8,
  custom = 16,
  all = 0xFFFFFFFF,
};

constexpr DeviceType operator|(DeviceType a, DeviceType b) {
  return DeviceType{static_cast<cl_device_type>(a) | static_cast<cl_device_type>(b)};
}

struct Version {
  int major = 0;
  int minor = 0;
  auto operator<=>(const Version&) const = default;
};

struct ContextOptions {
  /// Names and values, without a terminator. CL_CONTEXT_PLATFORM is supplied.
  std::vector<std::pair<cl_context_properties, cl_context_properties>> properties;
  /// Receives the driver's error reports, on any thread, for as long as a copy of the Context
  /// lives. `data` is the driver's own binary detail. An exception thrown here is dropped.
  std::function<void(std::string_view text, std::span<const std::byte> data)> on_error;
};

/// One vendor's driver.
class KALTA_API Platform {
 public:
  /// Platforms have no reference count. Throws InvalidArgument for a null handle.
  explicit Platform(cl_platform_id handle);
  [[nodiscard]] cl_platform_id get() const noexcept { return handle_; }

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string vendor() const;
  /// "FULL_PROFILE" or "EMBEDDED_PROFILE".
  [[nodiscard]] std::string profile() const;
  /// Such as "OpenCL 3.0 PoCL 3.1".
  [[nodiscard]] std::string version_text() const;
  /// Throws Error if the text does not begin "OpenCL <major>.<minor>".
  [[nodiscard]] Version version() const;
  [[nodiscard]] std::vector<std::string> extensions() const;
  [[nodiscard]] bool has_extension(std::string_view name) const;
  /// Empty without cl_khr_icd.
  [[nodiscard]] std::string icd_suffix() const;

  /// The root devices of a type; there may be none.
  [[nodiscard]] std::vector<ComputeDevice> devices(DeviceType type = DeviceType::all) const;
  /// A context of the root devices of a type. If there is none, the error is CL_DEVICE_NOT_FOUND.
  [[nodiscard]] Context create_context(DeviceType type = DeviceType::all,
                                       const ContextOptions& options = {}) const;

  /// An extension's function, as in function<clRetainDeviceEXT_fn>("clRetainDeviceEXT"), or null.
  /// Loaders return functions that the driver lacks, so check for the extension before calling one.
  template <class Pointer>
  [[nodiscard]] Pointer function(const std::string& name) const {
    static_assert(std::is_function_v<std::remove_pointer_t<Pointer>>);
    return reinterpret_cast<Pointer>(function_address(name));
  }

  /// Hints that the driver may free its compiler. A later build loads it again.
  void unload_compiler() const;

  bool operator==(const Platform&) const = default;

 private:
  [[nodiscard]] void* function_address(const std::string& name) const;

  cl_platform_id handle_;
};

/// The installed platforms; there may be none.
KALTA_API std::vector<Platform> platforms();

/// A root device or a sub-device, whether or not Kalta can compute on it.
class KALTA_API ComputeDevice {
 public:
  ComputeDevice(cl_device_id handle, Ownership ownership);
  /// The one behind a Device. Throws InvalidArgument unless that is a single OpenCL device.
  explicit ComputeDevice(const Device& device);
  ComputeDevice(const ComputeDevice&) = default;
  ComputeDevice& operator=(const ComputeDevice&) = default;

  /// Valid while a copy of this object lives.
  [[nodiscard]] cl_device_id get() const noexcept;
  /// The handle, with a new reference for the caller to release or to have adopted.
  [[nodiscard]] cl_device_id retain() const;
  /// Always 1 for a root device.
  [[nodiscard]] int reference_count() const;

  /// As the device of an operation. Throws DeviceUnavailable if it is unfit.
  [[nodiscard]] Device to_device() const;
  /// The id of its root device, such as "opencl:0".
  [[nodiscard]] std::string root_id() const;

  [[nodiscard]] Platform platform() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string vendor() const;
  [[nodiscard]] std::string driver_version() const;
  [[nodiscard]] Version version() const;
  /// Whether it is of any of these types. A device may be of several.
  [[nodiscard]] bool is(DeviceType type) const;
  [[nodiscard]] int compute_units() const;
  [[nodiscard]] std::vector<std::string> extensions() const;
  [[nodiscard]] bool has_extension(std::string_view name) const;

  /// Disjoint sub-devices, through whichever of OpenCL 1.2, cl_ext_device_fission and
  /// cl_intel_device_partition_by_names offers that partition. The parts of separate calls may
  /// overlap. Throws InvalidArgument for a request that no device of this size could meet, and
  /// DeviceError if this one does not support it or refuses it.
  [[nodiscard]] std::vector<ComputeDevice> partition(const Partition& how = Equally{}) const;
  /// The same from a property list in the constants of any of the three, with or without its
  /// terminators. A list whose first word is of none of them goes to the driver as it is.
  [[nodiscard]] std::vector<ComputeDevice> partition_raw(
      const std::vector<std::int64_t>& properties) const;

  [[nodiscard]] std::vector<PartitionType> partition_types() const;
  [[nodiscard]] std::vector<AffinityDomain> affinity_domains() const;
  /// None for a root device.
  [[nodiscard]] std::optional<ComputeDevice> parent() const;
  /// The partition that made it, as the driver reports it. None for a root device, or for a
  /// vendor's own kind of partition.
  [[nodiscard]] std::optional<Partition> partition_style() const;

  bool operator==(const ComputeDevice& other) const noexcept { return get() == other.get(); }

 private:
  friend struct DeviceReference;
  explicit ComputeDevice(std::shared_ptr<const DeviceReference> reference) noexcept;

  std::shared_ptr<const DeviceReference> reference_;
};

class KALTA_API Context {
 public:
  /// A context of root devices or sub-devices, all of one platform.
  explicit Context(const std::vector<ComputeDevice>& devices, const ContextOptions& options = {});
  Context(cl_context handle, Ownership ownership);
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;

  /// Valid while a copy of this object lives.
  [[nodiscard]] cl_context get() const noexcept;
  /// The handle, with a new reference for the caller to release or to have adopted.
  [[nodiscard]] cl_context retain() const;
  [[nodiscard]] int reference_count() const;

  [[nodiscard]] const std::vector<ComputeDevice>& devices() const noexcept;
  [[nodiscard]] Platform platform() const;

  bool operator==(const Context& other) const noexcept { return get() == other.get(); }

 private:
  friend class Platform;
  struct Reference;
  explicit Context(std::shared_ptr<const Reference> reference) noexcept;

  std::shared_ptr<const Reference> reference_;
};

/// The descriptor of cl_intel_motion_estimation, with its layout and values.
struct MotionEstimation {
  enum class Block : cl_uint { size_16x16 = 0, size_8x8 = 1, size_4x4 = 2 };
  enum class Subpixel : cl_uint { integer = 0, half = 1, quarter = 2 };
  enum class SadAdjustment : cl_uint { none = 0, haar = 1 };
  enum class SearchRadius : cl_uint { radius_2x2 = 0, radius_4x4 = 1, radius_16x12 = 5 };

  Block block = Block::size_16x16;
  Subpixel subpixel = Subpixel::integer;
  SadAdjustment sad_adjustment = SadAdjustment::none;
  SearchRadius search_radius = SearchRadius::radius_2x2;

  bool operator==(const MotionEstimation&) const = default;
};

enum class AcceleratorType : cl_uint { motion_estimation = 0 };

/// A fixed-function unit of cl_intel_accelerator, for passing to a driver's built-in kernels. If no
/// device of the context has the extension, the error is CL_INVALID_OPERATION.
class KALTA_API Accelerator {
 public:
  explicit Accelerator(const Context& context, const MotionEstimation& descriptor = {});
  Accelerator(const Context& context, AcceleratorType type, std::span<const std::byte> descriptor);
  /// The platform is needed because the extension's functions are found through it.
  Accelerator(const Platform& platform, cl_accelerator_intel handle, Ownership ownership);
  Accelerator(const Accelerator&) = default;
  Accelerator& operator=(const Accelerator&) = default;

  [[nodiscard]] static bool is_supported(const Context& context);

  /// Valid while a copy of this object lives.
  [[nodiscard]] cl_accelerator_intel get() const noexcept;
  /// The handle, with a new reference for the caller to release or to have adopted.
  [[nodiscard]] cl_accelerator_intel retain() const;
  [[nodiscard]] int reference_count() const;

  [[nodiscard]] AcceleratorType type() const;
  [[nodiscard]] std::vector<std::byte> descriptor() const;
  /// The typed descriptor; none for an accelerator of another type.
  [[nodiscard]] std::optional<MotionEstimation> motion_estimation() const;
  [[nodiscard]] Context context() const;
  [[nodiscard]] Platform platform() const;

  bool operator==(const Accelerator& other) const noexcept { return get() == other.get(); }

 private:
  struct Reference;
  std::shared_ptr<const Reference> reference_;
};

/// "3.0".
KALTA_API std::ostream& operator<<(std::ostream& out, const Version& version);
/// The name and version text.
KALTA_API std::ostream& operator<<(std::ostream& out, const Platform& platform);
/// The name and number of compute units.
KALTA_API std::ostream& operator<<(std::ostream& out, const ComputeDevice& device);

}  // namespace kalta::opencl
