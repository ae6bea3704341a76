#include "backend/opencl/devices.hpp"

#include <map>
#include <mutex>

#include "backend/opencl/device_reference.hpp"
#include "backend/opencl/query.hpp"
#include "backend/opencl/runtime.hpp"
#include "core/device_state.hpp"
#include "core/partition.hpp"

namespace kalta::opencl {
namespace {

using detail::DeviceState;

std::string_view what_it_lacks(const ComputeDevice& device) {
  if (!device.has_extension("cl_khr_fp64")) return "has no float64 arithmetic (cl_khr_fp64)";
  if (device_info<cl_bool>(device.get(), CL_DEVICE_AVAILABLE) == CL_FALSE) {
    return "is reported as not available by its driver";
  }
  if (device_info<cl_bool>(device.get(), CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    return "has no OpenCL compiler";
  }
  return {};
}

/// A device that fails a query is unfit, and does not hide the others.
Device make_device(const ComputeDevice& device, std::string id) {
  DeviceState state{.info = {.id = std::move(id), .backend = Backend::opencl}};
  DeviceInfo& info = state.info;
  try {
    info.name = device.name();
    info.memory_bytes = device_info<std::int64_t>(device.get(), CL_DEVICE_GLOBAL_MEM_SIZE);
    info.compute_units = device.compute_units();
    info.has_fp64 = device.has_extension("cl_khr_fp64");
    // Oclgrind, a simulator, claims to be of every type.
    info.is_gpu = device.is(DeviceType::gpu) && !device.is(DeviceType::cpu);
    if (const std::string_view lack = what_it_lacks(device); !lack.empty()) {
      info.why_unavailable = fmt::format("{} {}", info.name, lack);
    }
    state.opencl = std::make_shared<Runtime>(device);
  } catch (const Error& error) {
    info.why_unavailable = error.what();
  }
  return DeviceState::wrap(std::move(state));
}

const Device& usable(const Device& device) {
  const std::string& reason = device.info().why_unavailable;
  if (reason.empty()) return device;
  throw DeviceUnavailable(fmt::format("device '{}' is unavailable: {}", device.id(), reason));
}

/// The root devices, which do not change while the process lives.
struct Inventory {
  Inventory() {
    for (const Platform& platform : platforms()) {
      try {
        failure = "no OpenCL platform has a device";
        for (const ComputeDevice& root : platform.devices()) add(root);
      } catch (const DeviceError& error) {
        failure = error.what();
      }
    }
  }

  void add(const ComputeDevice& root) {
    roots.push_back(root);
    devices.push_back(make_device(root, fmt::format("opencl:{}", devices.size())));
    infos.push_back(devices.back().info());
  }

  [[nodiscard]] const Device& root_of(const ComputeDevice& device) const {
    if (const std::optional<ComputeDevice> parent = device.parent()) return root_of(*parent);
    const auto found = std::ranges::find(roots, device);
    if (found == roots.end()) {
      throw DeviceUnavailable(fmt::format("no OpenCL platform lists {}", device.name()));
    }
    return devices[found - roots.begin()];
  }

  /// Why there are no devices, if there are none.
  std::string failure = "no OpenCL platform is installed; install your device's OpenCL driver";
  std::vector<ComputeDevice> roots;
  std::vector<Device> devices;
  std::vector<DeviceInfo> infos;
};

const Inventory& inventory() {
  fork_guard.enter();
  static const auto* const found = new Inventory;  // A driver may be gone by the time of exit.
  if (found->devices.empty()) throw DeviceUnavailable(found->failure);
  return *found;
}

ComputeDevice first_part(const ComputeDevice& root, int units) {
  detail::validate(Equally{units}, root.compute_units());
  try {
    const bool has_counts = contains(root.partition_types(), PartitionType::by_counts);
    return root.partition(has_counts ? Partition(ByCounts{{units}}) : Equally{units}).front();
  } catch (const DeviceError&) {
    if (units == root.compute_units()) return root;  // Intel refuses a part that is the whole.
    throw;
  }
}

/// The Devices made from sub-devices, so that each has one id, context and set of programs.
class Parts {
 public:
  static Parts& instance() {
    fork_guard.enter();
    static auto* const parts = new Parts;
    return *parts;
  }

  Device first(const Device& root, int units) {
    const std::string id = fmt::format("{}/{}", root.id(), units);
    const std::scoped_lock lock(mutex_);
    if (const auto found = kept_.find(id); found != kept_.end()) return found->second;
    return keep(usable(make_device(first_part(ComputeDevice(root), units), id)));
  }

  Device of(const ComputeDevice& part) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(living_, [](const auto& entry) { return entry.second.expired(); });
    if (auto state = living_[part.get()].lock()) return DeviceState::wrap(std::move(state));
    const Device device = usable(make_device(
        part, fmt::format("{}/{}#{}", part.root_id(), part.compute_units(), ++last_serial_)));
    living_[part.get()] = DeviceState::share(device);
    return keeps_sub_devices(part) ? keep(device) : device;
  }

  Device find(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    for (const auto& entry : living_) {
      auto state = entry.second.lock();
      if (state && state->info.id == id) return DeviceState::wrap(std::move(state));
    }
    throw DeviceUnavailable(
        "such an id lasts only while its Device lives, and only in its process");
  }

 private:
  Device keep(const Device& device) { return kept_.emplace(device.id(), device).first->second; }

  std::mutex mutex_;
  int last_serial_ = 0;
  std::map<cl_device_id, std::weak_ptr<const DeviceState>> living_;
  std::map<std::string, Device> kept_;
};

}  // namespace

std::vector<DeviceInfo> list_devices() { return inventory().infos; }

Device open(int index) {
  detail::usable_device(inventory().infos, index);
  return inventory().devices[index];
}

Device open_first_part(int index, int units) { return Parts::instance().first(open(index), units); }

Device find_part(const std::string& id) { return Parts::instance().find(id); }

std::vector<Device> partition(const Device& device, const Partition& how) {
  std::vector<Device> parts;
  for (const ComputeDevice& part : ComputeDevice(device).partition(how)) {
    parts.push_back(part.to_device());
  }
  return parts;
}

std::vector<backend::Gpu> gpus() {
  constexpr cl_uint nvidia_vendor_id = 0x10DE;
  // OpenCL does not tell, so take that of a typical consumer GPU.
  constexpr double assumed_fp64_ratio = 32;
  std::vector<backend::Gpu> found;
  for (const Device& device : inventory().devices) {
    if (!device.is_gpu() || !device.info().why_unavailable.empty()) continue;
    const Runtime& runtime = Runtime::of(device);
    found.push_back(
        {.id = device.id(),
         .compute_units = device.compute_units(),
         .clock_ghz = device_info<cl_uint>(runtime.device(), CL_DEVICE_MAX_CLOCK_FREQUENCY) / 1e3,
         .fp64_ratio = assumed_fp64_ratio,
         .is_nvidia =
             device_info<cl_uint>(runtime.device(), CL_DEVICE_VENDOR_ID) == nvidia_vendor_id,
         .warm_up_seconds = runtime.is_warm() ? 0 : warm_up_seconds});
  }
  return found;
}

ComputeDevice::ComputeDevice(const Device& device)
    : ComputeDevice(Runtime::of(device).compute_device()) {}

Device ComputeDevice::to_device() const {
  return parent() ? Parts::instance().of(*this) : usable(inventory().root_of(*this));
}

std::string ComputeDevice::root_id() const { return inventory().root_of(*this).id(); }

}  // namespace kalta::opencl
