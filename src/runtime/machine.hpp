#pragma once

// What the operating system gives this process.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kalta::runtime {

/// The system's numbers for the processors that the process may run on.
const std::vector<int>& processors();

/// How many of them it may keep busy, which a container's quota can lower.
int usable_processors();

std::string processor_name();

/// The machine's memory, or a container's limit if that is less.
std::int64_t memory_bytes();

/// The tightest limits of a process's control group and of those above it.
struct GroupLimits {
  std::optional<double> memory_bytes;
  std::optional<double> processors;
};

/// `membership` is as /proc/self/cgroup, and `mount` as /sys/fs/cgroup, in version 1 or 2.
GroupLimits read_group_limits(const std::filesystem::path& membership,
                              const std::filesystem::path& mount);

}  // namespace kalta::runtime
