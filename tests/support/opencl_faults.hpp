#pragma once

// Makes a real OpenCL driver fail. Including this puts the test layer under the whole test program,
// whose target needs add_dependencies(test_<topic> kalta_test_layer).
//
//   KALTA_SKIP_WITHOUT_LAYER();
//   const kalta::testing::OpenCLFault fault(kalta::testing::Call::launch, /*successes=*/3);
//   ... a job on "cpu,opencl:0" ...
//   EXPECT_GT(fault.failures(), 0);

#include <cstdlib>

#include "kalta/opencl.hpp"
#include "support/devices.hpp"
#include "support/test_layer.hpp"
#include "support/test_library.hpp"

namespace kalta::testing {

// The loader reads this once, at the first OpenCL call.
inline const int layer_requested =
    setenv("OPENCL_LAYERS", test_library_path("kalta_test_layer").c_str(), 1);

inline LayerState& layer() { return test_library_state<LayerState>("kalta_test_layer"); }

#define KALTA_SKIP_WITHOUT_LAYER() \
  KALTA_SKIP_WITHOUT("opencl:0");  \
  if (!::kalta::testing::layer().is_loaded) GTEST_SKIP() << "this OpenCL loader has no layers"

/// While it lives, every `call` after the first `successes` fails with `status`.
class OpenCLFault {
 public:
  explicit OpenCLFault(Call call, int successes = 0, cl_int status = CL_OUT_OF_RESOURCES) {
    state_.successes_left = successes;
    state_.failure_status = status;
    state_.failures = 0;
    state_.failing_call = call;
  }
  ~OpenCLFault() { state_.failing_call = Call::none; }
  OpenCLFault(const OpenCLFault&) = delete;
  OpenCLFault& operator=(const OpenCLFault&) = delete;

  [[nodiscard]] int failures() const { return state_.failures; }

 private:
  LayerState& state_ = layer();
};

}  // namespace kalta::testing
