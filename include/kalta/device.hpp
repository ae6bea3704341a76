#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kalta/export.hpp"

namespace kalta {

enum class Backend { automatic = 0, cpu = 1, cuda = 2, opencl = 4 };

/// Where an operation runs: one device, a part of one, several, or "auto".
class KALTA_API Device {
 public:
  /// The current device.
  Device();
  /// The device with this id, such as "auto", "cpu" or "cpu/2". Throws DeviceUnavailable.
  Device(std::string_view id);                              // NOLINT(google-explicit-constructor)
  Device(const char* id) : Device(std::string_view(id)) {}  // NOLINT(google-explicit-constructor)
  Device(const std::string& id)
      : Device(std::string_view(id)) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] std::string id() const { return id_; }
  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] int compute_units() const { return compute_units_; }
  /// The single devices of a list. A single device is its own only member.
  [[nodiscard]] std::vector<Device> members() const { return {*this}; }

 private:
  std::string id_;
  Backend backend_ = Backend::automatic;
  int compute_units_ = 0;
};

}  // namespace kalta
