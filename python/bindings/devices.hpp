#pragma once

#include <nanobind/stl/pair.h>

#include "bindings.hpp"
#include "kalta/partition.hpp"

namespace kalta::python {

/// A PartitionType and its numbers, as kalta._devices.native_partition gives them.
using FlatPartition = std::pair<int, std::vector<int>>;

Partition partition_of(const FlatPartition& flat);
FlatPartition flatten(const Partition& partition);

}  // namespace kalta::python
