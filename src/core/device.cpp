#include "kalta/device.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/info.h>

#include "kalta/error.hpp"

namespace kalta {

Device::Device() : Device("auto") {}

Device::Device(std::string_view id) : id_(id), compute_units_(tbb::info::default_concurrency()) {
  if (id == "cpu") {
    backend_ = Backend::cpu;
  } else if (id != "auto") {
    throw DeviceUnavailable(fmt::format("device: there is no device '{}'; use auto or cpu", id));
  }
}

}  // namespace kalta
