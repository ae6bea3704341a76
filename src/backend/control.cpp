// Library control: what there is to choose from, and the current choice.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "backend/driver.hpp"
#include "kalta/device.hpp"
#include "kalta/error.hpp"
#include "kalta/version.hpp"
#include "runtime/fork_guard.hpp"

namespace kalta {
namespace {

/// A back end's devices, or why it has none.
struct Survey {
  std::vector<DeviceInfo> devices;
  std::string failure;
};

Survey survey(Backend backend) {
  const backend::Driver& driver =
      backend::driver_of(backend == Backend::automatic ? Backend::cpu : backend);
  try {
    return {driver.list_devices()};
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
    runtime::hold_across_forks([] { instance().mutex_.lock(); },
                               [] { instance().mutex_.unlock(); });
  }

  std::mutex mutex_;
  std::optional<Device> device_;
};

}  // namespace

std::vector<DeviceInfo> list_devices(Backend backend) {
  if (backend != Backend::automatic) return survey(backend).devices;
  std::vector<DeviceInfo> devices;
  for (const backend::Driver* driver : backend::drivers()) {
    std::ranges::move(survey(driver->backend()).devices, std::back_inserter(devices));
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
  std::vector<Backend> available;
  for (const backend::Driver* driver : backend::drivers()) {
    if (why_unavailable(driver->backend()).empty()) available.push_back(driver->backend());
  }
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
    text += fmt::format("\n{}: {} ({} back end), {} compute unit{}, {:.1f} GB", member.id(),
                        member.name(), backend::driver_of(member).title(), member.compute_units(),
                        member.compute_units() == 1 ? "" : "s",
                        static_cast<double>(member.memory_bytes()) / 1e9);
  }
  return text;
}

}  // namespace kalta
