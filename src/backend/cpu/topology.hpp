#pragma once

#include <string>

#include "kalta/partition.hpp"

namespace kalta::cpu {

/// A label that is the same for the processors of one NUMA node or cache, and empty if Linux shows
/// no such domain.
std::string domain_label(int processor, AffinityDomain domain);

}  // namespace kalta::cpu
