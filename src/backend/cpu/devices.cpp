#include "backend/cpu/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/device_state.hpp"
#include "core/partition.hpp"
#include "kalta/error.hpp"
#include "runtime/machine.hpp"
#include "runtime/topology.hpp"

namespace kalta::cpu {
namespace {

using detail::DeviceState;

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
  std::vector<int> processors = units;
  for (int& unit : processors) unit = runtime::processors()[unit];
  Groups groups;
  std::map<unsigned, std::size_t> group_of;
  auto unit = units.begin();
  for (const unsigned label : runtime::domains_of(processors, domain)) {
    const auto [entry, is_new] = group_of.emplace(label, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(*unit++);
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

Device whole() {
  // Never destroyed, as other threads may use it during exit.
  static const auto* const device = new Device(
      DeviceState::wrap({.info = {.id = "cpu",
                                  .name = runtime::processor_name(),
                                  .backend = Backend::cpu,
                                  .memory_bytes = runtime::memory_bytes(),
                                  .compute_units = static_cast<int>(runtime::processors().size()),
                                  .has_fp64 = true}}));
  return *device;
}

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

}  // namespace kalta::cpu
