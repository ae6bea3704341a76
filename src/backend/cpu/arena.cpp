#include "backend/cpu/arena.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "backend/cpu/devices.hpp"
#include "kalta/error.hpp"

namespace kalta::cpu {

void run_in_arena(const Device& device, int threads, const std::function<void()>& work) {
  if (threads < 0) {
    throw InvalidArgument(
        fmt::format("threads is {}; use a positive number, or 0 for all", threads));
  }
  const int units = (device.backend() == Backend::cpu ? device : whole()).compute_units();
  tbb::task_arena arena(threads == 0 ? units : std::min(threads, units));
  arena.execute(work);
}

}  // namespace kalta::cpu
