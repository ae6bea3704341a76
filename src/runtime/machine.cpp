#include "runtime/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <thread>

namespace kalta::runtime {
namespace {

namespace fs = std::filesystem;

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

// No limit is written as "max" or as -1.
void tighten(GroupLimits& limits, const fs::path& group) {
  const auto lower = [](std::optional<double>& limit, double value) {
    if (value > 0) limit = std::min(limit.value_or(value), value);
  };
  double bytes = 0;
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::ifstream(group / name) >> bytes) lower(limits.memory_bytes, bytes);
  }
  double quota = 0;
  double period = 0;
  if (std::ifstream(group / "cpu.max") >> quota >> period ||
      (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
       std::ifstream(group / "cpu.cfs_period_us") >> period)) {
    lower(limits.processors, quota / period);
  }
}

const GroupLimits& own_limits() {
  static const GroupLimits limits = read_group_limits("/proc/self/cgroup", "/sys/fs/cgroup");
  return limits;
}

}  // namespace

// A line is "number:controllers:path". Inside a container the path may not exist, and its own group
// is then the top of the mount.
GroupLimits read_group_limits(const fs::path& membership, const fs::path& mount) {
  GroupLimits limits;
  std::ifstream lines(membership);
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    fs::path group = mount / controllers;
    tighten(limits, group);
    for (const fs::path& part : fs::path(path).relative_path()) tighten(limits, group /= part);
  }
  return limits;
}

const std::vector<int>& processors() {
  static const auto* const found = new std::vector(find_processors());  // Jobs may outlast exit.
  return *found;
}

int usable_processors() {
  return static_cast<int>(
      std::min<double>(processors().size(), std::ceil(own_limits().processors.value_or(HUGE_VAL))));
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::int64_t memory_bytes() {
  static const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return std::llround(std::min(installed, own_limits().memory_bytes.value_or(installed)));
}

}  // namespace kalta::runtime
