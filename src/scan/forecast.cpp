#include "scan/forecast.hpp"

#include "backend/choose.hpp"
#include "runtime/parallel.hpp"

namespace kalta::scanning {

double join_speedup(const Execution& execution, double seconds, bool are_large) {
  // An H100 has 132 multiprocessors, each of which does the work of about four cores.
  constexpr double cores_a_multiprocessor = 4;
  const double threads = runtime::thread_count();
  if (!are_large) return threads;
  const double on_h100 = seconds / (132 * cores_a_multiprocessor);
  const Device chosen = backend::choose_device(
      execution.device, {.cpu_seconds = seconds / threads, .gpu_seconds = on_h100});
  double speedup = 0;
  for (const Device& device : chosen.members())
    speedup += device.is_gpu() ? device.compute_units() * cores_a_multiprocessor : threads;
  return speedup;
}

}  // namespace kalta::scanning
