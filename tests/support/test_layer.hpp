#pragma once

// What the test layer (tests/opencl/test_layer.cpp) shares with the tests that steer it.

#include <atomic>

namespace kalta::testing {

/// The calls that the layer can make fail.
enum class Call {
  none,
  create_context,
  create_queue,
  allocate,
  build,
  create_kernel,
  launch,
  read
};

struct LayerState {
  /// Whether the loader has taken the layer. One that has no layers ignores it silently.
  std::atomic<bool> is_loaded = false;
  /// Makes devices look like OpenCL 1.1 with cl_ext_device_fission, and refuses the 1.2 calls.
  std::atomic<bool> pretend_fission = false;

  std::atomic<Call> failing_call = Call::none;
  std::atomic<int> successes_left = 0;
  std::atomic<int> failure_status = 0;
  std::atomic<int> failures = 0;

  /// Contexts, queues, buffers, programs and kernels that were made and not yet released.
  std::atomic<int> live_objects = 0;
  std::atomic<int> programs_from_source = 0;
};

}  // namespace kalta::testing
