#pragma once

// Runs one table of tests on every device:
//
//   using Scaling = kalta::testing::DeviceTest;
//   TEST_P(Scaling, Doubles) { EXPECT_EQ(scale(1.0, {.device = device()}), 2.0); }
//   KALTA_TEST_ON_DEVICES(Scaling, kalta::testing::single_devices());

#include <gtest/gtest.h>

#include <cctype>
#include <string>
#include <vector>

#include "kalta/device.hpp"
#include "kalta/error.hpp"

namespace kalta::testing {

/// One of each kind, and a second OpenCL device for machines that have both PoCL and a GPU.
inline std::vector<std::string> single_devices() {
  return {"cpu", "cuda:0", "opencl:0", "opencl:0/1", "opencl:1"};
}

/// The single devices, and lists of them.
inline std::vector<std::string> all_devices() {
  std::vector<std::string> ids = single_devices();
  ids.insert(ids.end(), {"cpu,opencl:0", "cuda:0,cpu"});
  return ids;
}

/// An id as part of a test's name: "cpu,opencl:0/1" is "cpu_and_opencl0_part1".
inline std::string device_label(const std::string& id) {
  std::string label;
  for (const char c : id) {
    if (c == ',') label += "_and_";
    if (c == '/') label += "_part";
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) label += c;
  }
  return label;
}

/// Why a device cannot be used; empty if it can.
inline std::string why_absent(const std::string& id) {
  try {
    static_cast<void>(Device(id));
    return {};
  } catch (const DeviceUnavailable& error) {
    return error.what();
  }
}

/// Leaves a test or its SetUp as skipped, with the reason, if the device is absent.
#define KALTA_SKIP_WITHOUT(id) \
  if (const std::string why = ::kalta::testing::why_absent(id); !why.empty()) GTEST_SKIP() << why

class DeviceTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { KALTA_SKIP_WITHOUT(GetParam()); }
  [[nodiscard]] static Device device() { return GetParam(); }
};

/// Instantiates a DeviceTest suite for a std::vector of ids.
#define KALTA_TEST_ON_DEVICES(suite, ...)                                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(__VA_ARGS__), [](const auto& each) { \
    return ::kalta::testing::device_label(each.param);                                       \
  })

}  // namespace kalta::testing
