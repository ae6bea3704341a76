#pragma once

// What the test driver shares with the tests that steer it. It runs no kernels. Its platforms:
//
//   Modern (1.10, which is after 1.2)
//     Divisible   a CPU of 8 units with core and Intel by-names partitions
//     Video GPU   fp64, and cl_intel_accelerator
//     Float GPU   larger, but without fp64
//   Legacy (1.1)
//     Fissile     a CPU of 8 units with cl_ext_device_fission
//   Empty (a malformed version, and no devices)

#include <CL/cl.h>

#include <cstdint>
#include <vector>

namespace kalta::testing {

struct DriverState {
  /// If it is an error, the next call that creates or retains something returns it.
  cl_int next_status = CL_SUCCESS;
  /// The last partition or context properties, with their terminators.
  std::vector<std::int64_t> last_list;
  int live_sub_devices = 0;
  int live_contexts = 0;
  int live_accelerators = 0;
  /// Calls that the object's version or extensions do not have, and releases in the wrong order.
  int misuses = 0;
  int compiler_unloads = 0;
  /// The last context's error callback.
  void (*notify)(const char*, const void*, std::size_t, void*) = nullptr;
  void* notify_data = nullptr;
};

}  // namespace kalta::testing
