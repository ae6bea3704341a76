#include "backend/cpu/devices.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <thread>

#include "backend/cpu/topology.hpp"
#include "core/device_state.hpp"
#include "core/partition.hpp"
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

Device make_part(int size, const std::string& place, std::vector<int> units) {
  DeviceState state{.info = whole().info(), .cpu_units = std::move(units)};
  state.info.id = fmt::format("cpu/{}{}", size, place);
  state.info.compute_units = size;
  return DeviceState::wrap(std::move(state));
}

using Groups = std::vector<std::vector<int>>;

Groups divide(const std::vector<int>& units, const ByCounts& how) {
  Groups groups;
  auto next = units.begin();
  for (const int count : how.counts) {
    groups.emplace_back(next, next + count);
    next += count;
  }
  return groups;
}

Groups divide(const std::vector<int>& units, const Equally& how) {
  return divide(units, ByCounts{std::vector<int>(units.size() / how.units, how.units)});
}

Groups divide(const std::vector<int>& units, const ByNames& how) {
  std::vector<int> group = how.names;
  for (int& name : group) name = units[name];
  return {group};
}

/// None if the machine has no such domain.
Groups group_by(const std::vector<int>& units, AffinityDomain domain) {
  Groups groups;
  std::map<std::string, std::size_t> group_of;
  for (const int unit : units) {
    const std::string label = domain_label(machine().processors[unit], domain);
    if (label.empty()) return {};
    const auto [entry, is_new] = group_of.emplace(label, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(unit);
  }
  return groups;
}

Groups divide(const std::vector<int>& units, const ByAffinityDomain& how) {
  if (how.domain != AffinityDomain::next_fissionable) {
    if (Groups groups = group_by(units, how.domain); !groups.empty()) return groups;
    throw DeviceUnavailable(fmt::format("partition: the system shows no {} domains for this CPU",
                                        to_string(how.domain)));
  }
  for (int domain = 0; domain < static_cast<int>(how.domain); ++domain) {
    if (Groups groups = group_by(units, AffinityDomain{domain}); groups.size() > 1) return groups;
  }
  throw DeviceUnavailable(
      "partition: no affinity domain divides this CPU; use equal parts or counts");
}

}  // namespace

Device whole() { return machine().device; }

Device unbound_part(int units) {
  detail::validate(Equally{units}, whole().compute_units());
  return make_part(units, "", {});
}

Device bound_part(std::vector<int> units) {
  detail::validate(ByNames{units}, whole().compute_units());
  std::ranges::sort(units);
  const int size = static_cast<int>(units.size());
  std::string place = fmt::format("@{}", units.front());
  if (units.back() - units.front() != size - 1) {
    for (int i = 1; i < size; ++i) place += fmt::format("+{}", units[i]);
  }
  return make_part(size, place, std::move(units));
}

std::vector<Device> partition(const Device& device, const Partition& how) {
  detail::validate(how, device.compute_units());
  std::vector<int> units = DeviceState::of(device).cpu_units;
  if (units.empty()) {
    units.resize(device.compute_units());
    std::iota(units.begin(), units.end(), 0);
  }
  std::vector<Device> parts;
  for (std::vector<int>& group :
       std::visit([&](const auto& each) { return divide(units, each); }, how)) {
    parts.push_back(bound_part(std::move(group)));
  }
  return parts;
}

std::vector<int> bound_processors(const Device& device) {
  std::vector<int> processors = DeviceState::of(device).cpu_units;
  for (int& unit : processors) unit = machine().processors[unit];
  return processors;
}

}  // namespace kalta::cpu
