// Library control: what there is to choose from, and the current choice.

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "backend/cpu/devices.hpp"
#include "backend/cuda/devices.hpp"
#include "backend/opencl/devices.hpp"
#include "kalta/device.hpp"
#include "kalta/error.hpp"
#include "kalta/version.hpp"

namespace kalta {
namespace {

constexpr std::initializer_list<Backend> all_backends = {Backend::cpu, Backend::cuda,
                                                         Backend::opencl};

/// A back end's devices, or why it has none.
struct Survey {
  std::vector<DeviceInfo> devices;
  std::string failure;
};

Survey survey(Backend backend) {
  static_cast<void>(to_string(backend));  // Rejects a value outside the enumeration.
  try {
    if (backend == Backend::cuda) return {cuda::list_devices()};
    if (backend == Backend::opencl) return {opencl::list_devices()};
    return {{cpu::whole().info()}};
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
}

bool is_usable(const DeviceInfo& device) { return device.why_unavailable.empty(); }

class Selection {
 public:
  std::optional<Device> get() {
    const std::scoped_lock lock(mutex_);
    return device_;
  }

  void set(const Device& device) {
    // The old device may call its driver as it goes, so it goes after the lock.
    const std::optional<Device> old = get();
    const std::scoped_lock lock(mutex_);
    device_ = device;
  }

  /// Never destroyed, as a driver may be gone by the time static objects are.
  static Selection& instance() {
    static Selection* const selection = new Selection;
    return *selection;
  }

 private:
  // Holding the lock across a fork keeps the child from inheriting it locked by another thread.
  Selection() {
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  std::mutex mutex_;
  std::optional<Device> device_;
};

}  // namespace

std::vector<DeviceInfo> list_devices(Backend backend) {
  if (backend != Backend::automatic) return survey(backend).devices;
  std::vector<DeviceInfo> devices;
  for (const Backend each : all_backends) {
    std::ranges::move(survey(each).devices, std::back_inserter(devices));
  }
  return devices;
}

int device_count(Backend backend) { return static_cast<int>(list_devices(backend).size()); }

std::string why_unavailable(Backend backend) {
  auto [devices, reason] = survey(backend);
  if (std::ranges::any_of(devices, is_usable)) return {};
  for (const DeviceInfo& device : devices) {
    reason +=
        fmt::format("{}{}: {}", reason.empty() ? "" : "; ", device.id, device.why_unavailable);
  }
  return reason;
}

std::vector<Backend> available_backends() {
  std::vector<Backend> available = all_backends;
  std::erase_if(available, [](Backend backend) { return !why_unavailable(backend).empty(); });
  return available;
}

Device::Device() : Device(current_device()) {}

Device current_device() {
  if (const std::optional<Device> chosen = Selection::instance().get()) return *chosen;
  const char* id = std::getenv("KALTA_DEVICE");
  if (id == nullptr || *id == '\0') return "auto";
  try {
    return id;
  } catch (const InvalidArgument& error) {
    throw DeviceUnavailable(fmt::format("KALTA_DEVICE: {}", error.what()));
  }
}

void set_device(const Device& device) { Selection::instance().set(device); }

Backend current_backend() { return current_device().backend(); }

void set_backend(Backend backend) {
  if (backend == Backend::automatic) return set_device("auto");
  const std::vector<DeviceInfo> devices = list_devices(backend);
  const auto usable = std::ranges::find_if(devices, is_usable);
  if (usable == devices.end()) {
    throw DeviceUnavailable(fmt::format("set_backend: {} is unavailable: {}", to_string(backend),
                                        why_unavailable(backend)));
  }
  set_device(usable->id);
}

std::string describe(const Device& device) {
  std::string text = fmt::format("Kalta {}", version());
  if (device.is_auto()) return fmt::format("{}\nauto: {}", text, device.name());
  for (const Device& member : device.members()) {
    const Backend backend = member.backend();
    text += fmt::format("\n{}: {} ({} back end), {} compute unit{}, {:.1f} GB", member.id(),
                        member.name(),
                        backend == Backend::cpu    ? "CPU"
                        : backend == Backend::cuda ? "CUDA"
                                                   : "OpenCL",
                        member.compute_units(), member.compute_units() == 1 ? "" : "s",
                        static_cast<double>(member.memory_bytes()) / 1e9);
  }
  return text;
}

}  // namespace kalta
