// Khiva's choice of back end and device, which is Kalta's current device.

#include <algorithm>

#include "boundary.hpp"
#include "kalta/device.hpp"

using namespace khiva;

namespace {

// The functions are given no size, so these are those of the smallest buffers that clients pass.
constexpr std::size_t info_size = 1000;
constexpr std::size_t version_size = 20;

struct Selection {
  kalta::Backend backend;
  int device;
};

/// Khiva can name only one whole device. For a part that is its parent, for a list its first
/// member, and for "auto" the GPU that large jobs may go to.
Selection selection() {
  const kalta::Device current = kalta::current_device().members().front();
  const std::string whole_id = current.id().substr(0, current.id().find('/'));
  for (const kalta::Backend backend : {kalta::Backend::cuda, kalta::Backend::opencl}) {
    if (!current.is_auto() && current.backend() != backend) continue;
    const std::vector<kalta::DeviceInfo> devices = kalta::list_devices(backend);
    const auto found = std::ranges::find_if(devices, [&](const kalta::DeviceInfo& device) {
      return current.is_auto() ? device.is_gpu && device.why_unavailable.empty()
                               : device.id == whole_id;
    });
    if (found != devices.end()) return {backend, static_cast<int>(found - devices.begin())};
  }
  return {kalta::Backend::cpu, 0};
}

std::span<char> buffer_at(char** pointer, std::string_view name, std::size_t size) {
  return {&deref(deref(pointer, name), name), size};
}

}  // namespace

void backend_info(char** info, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    write_text("ArrayFire is not used: " + kalta::describe(), buffer_at(info, "info", info_size));
  });
}

void version(char** v, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { write_text("0.5.0", buffer_at(v, "v", version_size)); });
}

void set_backend(const int* backend, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    const int code = deref(backend, "backend");
    if (code != KHIVA_BACKEND_DEFAULT && code != KHIVA_BACKEND_CPU && code != KHIVA_BACKEND_CUDA &&
        code != KHIVA_BACKEND_OPENCL) {
      fail(KHIVA_ERROR_ARGUMENT, "backend is {}; use 0 (default), 1 (CPU), 2 (CUDA) or 4 (OpenCL)",
           code);
    }
    kalta::set_backend(static_cast<kalta::Backend>(code));
  });
}

void get_backend(int* backend, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { deref(backend, "backend") = static_cast<int>(selection().backend); });
}

void get_backends(int* backends, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    int mask = 0;
    for (const kalta::Backend each : kalta::available_backends()) mask |= static_cast<int>(each);
    deref(backends, "backends") = mask;
  });
}

void set_device(const int* device, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    const std::vector<kalta::DeviceInfo> devices = kalta::list_devices(selection().backend);
    kalta::set_device(devices[whole(device, "device", 0, std::ssize(devices) - 1)].id);
  });
}

void get_device_id(int* device_id, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { deref(device_id, "device_id") = selection().device; });
}

void get_device_count(int* device_count, KHIVA_STATUS) {
  KHIVA_CALL.run(
      [&] { deref(device_count, "device_count") = kalta::device_count(selection().backend); });
}

void set_device_memory_in_gb(const double* memory, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { kalta::set_memory_budget_gb(deref(memory, "memory")); });
}
