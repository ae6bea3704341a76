#include "kalta/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "core/device_state.hpp"
#include "kalta/error.hpp"

namespace kalta {

using detail::DeviceState;

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::automatic:
      return "auto";
    case Backend::cpu:
      return "cpu";
    case Backend::cuda:
      return "cuda";
    case Backend::opencl:
      return "opencl";
  }
  throw InvalidArgument(
      fmt::format("there is no back end {}; use 0 (automatic), 1 (CPU), 2 (CUDA) or 4 (OpenCL)",
                  static_cast<int>(backend)));
}

Device::Device(std::shared_ptr<const DeviceState> state) noexcept : state_(std::move(state)) {}

Device Device::join(const std::vector<Device>& devices) {
  DeviceState list;
  for (const Device& device : devices) {
    if (device.is_auto())
      throw InvalidArgument("device: auto cannot be in a list; name each device");
    for (const Device& member : device.members()) {
      if (std::ranges::find(list.members, member) != list.members.end()) {
        throw InvalidArgument(
            fmt::format("device: {} is in the list twice; name each device once", member.id()));
      }
      list.members.push_back(member);
    }
  }
  if (list.members.empty()) throw InvalidArgument("device: a list needs at least one device");
  if (list.members.size() == 1) return list.members.front();

  DeviceInfo& sum = list.info;
  sum = list.members.front().info();
  for (std::size_t i = 1; i < list.members.size(); ++i) {
    const DeviceInfo& member = list.members[i].info();
    sum.id += "," + member.id;
    sum.name += " + " + member.name;
    if (sum.backend != member.backend) sum.backend = Backend::automatic;
    sum.memory_bytes += member.memory_bytes;
    sum.compute_units += member.compute_units;
    sum.is_gpu = sum.is_gpu && member.is_gpu;
  }
  return DeviceState::wrap(std::move(list));
}

const DeviceInfo& Device::info() const noexcept { return state_->info; }

std::vector<Device> Device::members() const {
  return state_->members.empty() ? std::vector{*this} : state_->members;
}

std::ostream& operator<<(std::ostream& out, const Device& device) { return out << device.id(); }

const DeviceInfo& detail::usable_device(const std::vector<DeviceInfo>& devices, int index) {
  if (index >= std::ssize(devices)) {
    throw DeviceUnavailable(
        devices.size() == 1
            ? fmt::format("the only such device is {}", devices.front().id)
            : fmt::format("the devices run from {} to {}", devices.front().id, devices.back().id));
  }
  const DeviceInfo& device = devices[index];
  if (!device.why_unavailable.empty()) throw DeviceUnavailable(device.why_unavailable);
  return device;
}

}  // namespace kalta
