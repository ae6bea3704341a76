#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "kalta/export.hpp"

namespace kalta {

/// What the compute units of one part have in common.
enum class AffinityDomain { numa, l4_cache, l3_cache, l2_cache, l1_cache, next_fissionable };

/// As many parts of `units` compute units as fit. Any remainder is unused.
struct Equally {
  int units = 1;
  bool operator==(const Equally&) const = default;
};

/// A part of each size.
struct ByCounts {
  std::vector<int> counts = {1};
  bool operator==(const ByCounts&) const = default;
};

/// One part, of these compute units, numbered from 0.
struct ByNames {
  std::vector<int> names = {0};
  bool operator==(const ByNames&) const = default;
};

/// A part for each NUMA node or cache. next_fissionable is the first domain that divides the
/// device.
struct ByAffinityDomain {
  AffinityDomain domain = AffinityDomain::next_fissionable;
  bool operator==(const ByAffinityDomain&) const = default;
};

/// A way to divide a device into disjoint parts.
using Partition = std::variant<Equally, ByCounts, ByNames, ByAffinityDomain>;

/// The kinds of Partition, in its order.
enum class PartitionType { equally, by_counts, by_names, by_affinity_domain };

inline PartitionType type_of(const Partition& partition) {
  return static_cast<PartitionType>(partition.index());
}

/// The enumerator's own name, such as "by_counts" or "l2_cache".
KALTA_API std::string_view to_string(PartitionType type);
KALTA_API std::string_view to_string(AffinityDomain domain);

}  // namespace kalta
