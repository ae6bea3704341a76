#include <ostream>

#include "backend/opencl/device_reference.hpp"
#include "backend/opencl/query.hpp"

namespace kalta::opencl {
namespace {

void retain_part(const ComputeDevice& device, cl_device_id handle, Mechanism mechanism) {
  const auto retain = mechanism == Mechanism::core ? api().clRetainDevice
                                                   : required_function<clRetainDeviceEXT_fn>(
                                                         device.platform(), "clRetainDeviceEXT");
  check(retain(handle), "retaining a sub-device");
}

ComputeDevice from_handle(cl_device_id handle, Ownership ownership) {
  const ComputeDevice borrowed = DeviceReference::root(not_null(handle, "device"));
  for (const Mechanism mechanism : {Mechanism::core, Mechanism::fission}) {
    if (!has_mechanism(borrowed, mechanism)) continue;
    auto* parent_handle = device_info<cl_device_id>(handle, vocabulary(mechanism).parent_query);
    if (parent_handle == nullptr) continue;
    const ComputeDevice parent(parent_handle, Ownership::retain);
    if (ownership == Ownership::retain) retain_part(parent, handle, mechanism);
    return DeviceReference::part(handle, parent, mechanism);
  }
  return borrowed;
}

}  // namespace

ComputeDevice DeviceReference::root(cl_device_id handle) {
  return ComputeDevice(std::make_shared<const DeviceReference>(
      DeviceReference{.handle = Shared<cl_device_id>(handle, [](cl_device_id /*not_owned*/) {})}));
}

ComputeDevice DeviceReference::part(cl_device_id handle, const ComputeDevice& parent,
                                    Mechanism mechanism) {
  const auto release = mechanism == Mechanism::core ? api().clReleaseDevice
                                                    : required_function<clReleaseDeviceEXT_fn>(
                                                          parent.platform(), "clReleaseDeviceEXT");
  return ComputeDevice(std::make_shared<const DeviceReference>(
      DeviceReference{parent, mechanism, own(handle, release)}));
}

bool has_mechanism(const ComputeDevice& device, Mechanism mechanism) {
  return mechanism == Mechanism::core ? device.version() >= opencl_1_2
                                      : device.has_extension("cl_ext_device_fission");
}

bool keeps_sub_devices(const ComputeDevice& device) {
  return device.platform().name() == "Portable Computing Language";
}

ComputeDevice::ComputeDevice(std::shared_ptr<const DeviceReference> reference) noexcept
    : reference_(std::move(reference)) {}

ComputeDevice::ComputeDevice(cl_device_id handle, Ownership ownership)
    : ComputeDevice(from_handle(handle, ownership)) {}

cl_device_id ComputeDevice::get() const noexcept { return reference_->handle.get(); }

cl_device_id ComputeDevice::retain() const {
  if (reference_->parent) retain_part(*this, get(), reference_->mechanism);
  return get();
}

int ComputeDevice::reference_count() const {
  if (!reference_->parent) return 1;
  return device_info<int>(get(), vocabulary(reference_->mechanism).reference_count_query);
}

std::optional<ComputeDevice> ComputeDevice::parent() const { return reference_->parent; }

Platform ComputeDevice::platform() const {
  return Platform(device_info<cl_platform_id>(get(), CL_DEVICE_PLATFORM));
}

std::string ComputeDevice::name() const { return device_text(get(), CL_DEVICE_NAME); }
std::string ComputeDevice::vendor() const { return device_text(get(), CL_DEVICE_VENDOR); }
std::string ComputeDevice::driver_version() const { return device_text(get(), CL_DRIVER_VERSION); }

Version ComputeDevice::version() const {
  return parse_version(device_text(get(), CL_DEVICE_VERSION));
}

bool ComputeDevice::is(DeviceType type) const {
  return (device_info<cl_device_type>(get(), CL_DEVICE_TYPE) & static_cast<cl_device_type>(type)) !=
         0;
}

int ComputeDevice::compute_units() const {
  return device_info<int>(get(), CL_DEVICE_MAX_COMPUTE_UNITS);
}

std::vector<std::string> ComputeDevice::extensions() const {
  return split_words(device_text(get(), CL_DEVICE_EXTENSIONS));
}

bool ComputeDevice::has_extension(std::string_view name) const {
  return contains(extensions(), name);
}

std::ostream& operator<<(std::ostream& out, const ComputeDevice& device) {
  const int units = device.compute_units();
  return out << device.name() << " (" << units
             << (units == 1 ? " compute unit)" : " compute units)");
}

}  // namespace kalta::opencl
