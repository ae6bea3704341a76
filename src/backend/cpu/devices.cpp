#include "backend/cpu/devices.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <thread>

#include "core/device_state.hpp"
#include "kalta/error.hpp"

namespace kalta::cpu {
namespace {

using detail::DeviceState;

std::vector<int> find_processors() {
  std::vector<int> processors;
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof(allowed), &allowed) != 0) {
    // The machine has more processors than a cpu_set_t holds.
    processors.resize(std::max(1U, std::thread::hardware_concurrency()));
    std::iota(processors.begin(), processors.end(), 0);
    return processors;
  }
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &allowed)) processors.push_back(processor);
  }
  return processors;
}

std::string model_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

struct Machine {
  std::vector<int> processors = find_processors();
  Device device = DeviceState::wrap({.info = {
                                         .id = "cpu",
                                         .name = model_name(),
                                         .backend = Backend::cpu,
                                         .memory_bytes = sysconf(_SC_PHYS_PAGES) * getpagesize(),
                                         .compute_units = static_cast<int>(processors.size()),
                                         .has_fp64 = true,
                                     }});
};

const Machine& machine() {
  static const Machine* const found = new Machine;  // Other threads may use it during exit.
  return *found;
}

}  // namespace

Device whole() { return machine().device; }

Device part(int units, std::optional<int> first_unit) {
  const std::vector<int>& processors = machine().processors;
  if (units < 1 || units > std::ssize(processors) - first_unit.value_or(0)) {
    throw DeviceUnavailable(
        fmt::format("a part of this CPU must lie within its {0} compute units; "
                    "use cpu/1 to cpu/{0}",
                    processors.size()));
  }
  DeviceState state{.info = whole().info()};
  state.info.id = fmt::format("cpu/{}", units);
  state.info.compute_units = units;
  if (first_unit) {
    state.info.id += fmt::format("@{}", *first_unit);
    const auto first = processors.begin() + *first_unit;
    state.processors.assign(first, first + units);
  }
  return DeviceState::wrap(std::move(state));
}

}  // namespace kalta::cpu
