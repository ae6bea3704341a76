#include "backend/opencl/devices.hpp"

#include <array>
#include <map>
#include <mutex>

#include "backend/opencl/query.hpp"
#include "backend/opencl/runtime.hpp"
#include "core/device_state.hpp"

namespace kalta::opencl {
namespace {

using detail::DeviceState;

DeviceInfo make_info(cl_device_id device, std::string id) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  DeviceInfo info = {
      .id = std::move(id),
      .name = device_text(device, CL_DEVICE_NAME),
      .backend = Backend::opencl,
      .memory_bytes = device_info<std::int64_t>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .compute_units = device_info<int>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .has_fp64 =
          device_text(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos,
      .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0};
  if (!info.has_fp64) info.why_unavailable = info.name + " has no float64 arithmetic (cl_khr_fp64)";
  return info;
}

Device make_device(cl_device_id device, const DeviceInfo& info) {
  return DeviceState::wrap(
      {.info = info,
       .opencl = std::make_shared<Runtime>(Shared<cl_device_id>(device, [](auto) {}))});
}

struct Inventory {
  Inventory() {
    cl_uint count = 0;
    api().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    if (count > 0)
      check(api().clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
    for (cl_platform_id platform : platforms) {
      count = 0;
      api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
      std::vector<cl_device_id> found(count);
      if (count == 0) continue;
      check(api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr),
            "clGetDeviceIDs");
      for (cl_device_id device : found) {
        infos.push_back(make_info(device, fmt::format("opencl:{}", infos.size())));
        devices.push_back(make_device(device, infos.back()));
      }
    }
  }

  std::vector<DeviceInfo> infos;
  std::vector<Device> devices;
  std::mutex mutex;
  std::map<std::string, Device> first_parts;
};

Inventory& inventory() {
  fork_guard.enter();
  static Inventory* const found = new Inventory;
  if (found->infos.empty()) throw DeviceUnavailable("no OpenCL platform has a device");
  return *found;
}

}  // namespace

std::vector<DeviceInfo> list_devices() { return inventory().infos; }

Device open(int index) {
  detail::usable_device(inventory().infos, index);
  return inventory().devices[index];
}

Device open_first_part(int index, int units) {
  const Device root = open(index);
  if (units < 1 || units > root.compute_units()) {
    throw DeviceUnavailable(
        fmt::format("{} has {} compute units", root.id(), root.compute_units()));
  }
  const std::string id = fmt::format("{}/{}", root.id(), units);
  Inventory& all = inventory();
  const std::scoped_lock lock(all.mutex);
  if (const auto found = all.first_parts.find(id); found != all.first_parts.end())
    return found->second;
  const std::array<cl_device_partition_property, 4> list = {CL_DEVICE_PARTITION_BY_COUNTS, units};
  cl_device_id part = nullptr;
  check(api().clCreateSubDevices(Runtime::of(root).device(), list.data(), 1, &part, nullptr),
        "clCreateSubDevices");
  return all.first_parts.emplace(id, make_device(part, make_info(part, id))).first->second;
}

Device find_part(const std::string& /*id*/) { throw DeviceUnavailable("there is no such part"); }

std::vector<detail::Gpu> gpus() {
  std::vector<detail::Gpu> usable;
  for (const Device& device : inventory().devices) {
    if (!device.is_gpu() || !device.info().why_unavailable.empty()) continue;
    const Runtime& runtime = Runtime::of(device);
    usable.push_back(
        {.id = device.id(),
         .compute_units = device.compute_units(),
         .clock_ghz = device_info<cl_uint>(runtime.device(), CL_DEVICE_MAX_CLOCK_FREQUENCY) / 1e3,
         .fp64_ratio = 32,
         .is_nvidia = device_info<cl_uint>(runtime.device(), CL_DEVICE_VENDOR_ID) == 0x10DE,
         .is_warm = runtime.is_warm()});
  }
  return usable;
}

bool started() noexcept { return fork_guard.started(); }

}  // namespace kalta::opencl
