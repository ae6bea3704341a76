#include "runtime/topology.hpp"

#include <hwloc.h>

#include <memory>

namespace kalta::runtime {
namespace {

hwloc_obj_type_t type_of(AffinityDomain domain) {
  switch (domain) {
    case AffinityDomain::l1_cache:
      return HWLOC_OBJ_L1CACHE;
    case AffinityDomain::l2_cache:
      return HWLOC_OBJ_L2CACHE;
    case AffinityDomain::l3_cache:
      return HWLOC_OBJ_L3CACHE;
    case AffinityDomain::l4_cache:
      return HWLOC_OBJ_L4CACHE;
    default:
      return HWLOC_OBJ_NUMANODE;
  }
}

}  // namespace

std::vector<unsigned> domains_of(std::span<const int> processors, AffinityDomain domain) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return {};
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  // Otherwise it would move this thread from one processor to the next, to question each.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) return {};

  std::vector<unsigned> domains;
  for (const int processor : processors) {
    const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(topology, processor);
    const hwloc_obj* holder = unit == nullptr
                                  ? nullptr
                                  : hwloc_get_next_obj_covering_cpuset_by_type(
                                        topology, unit->cpuset, type_of(domain), nullptr);
    if (holder == nullptr) return {};
    domains.push_back(holder->logical_index);
  }
  return domains;
}

}  // namespace kalta::runtime
