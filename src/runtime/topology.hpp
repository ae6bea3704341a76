#pragma once

#include <span>
#include <vector>

#include "kalta/partition.hpp"

namespace kalta::runtime {

/// For each processor, a number that is the same within one NUMA node or cache. Empty if the system
/// shows no such domain for any of them.
std::vector<unsigned> domains_of(std::span<const int> processors, AffinityDomain domain);

}  // namespace kalta::runtime
