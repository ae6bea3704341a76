#pragma once

// Partitions as the property lists of OpenCL 1.2 and of cl_ext_device_fission, which have the same
// shapes and different numbers.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/opencl.hpp"

namespace kalta::opencl {

/// cl_intel_device_partition_by_names counts as core, whose calls it uses.
enum class Mechanism { core, fission };

struct Vocabulary {
  /// In the order of PartitionType.
  std::array<std::int64_t, 4> types;
  /// In the order of AffinityDomain.
  std::array<std::int64_t, 6> domains;
  cl_device_info parent_query;
  cl_device_info types_query;
  cl_device_info style_query;
  cl_device_info reference_count_query;
};

const Vocabulary& vocabulary(Mechanism mechanism);

/// With its terminators.
std::vector<std::int64_t> encode(const Partition& partition, Mechanism mechanism);

/// None if the list does not begin with one of the mechanism's types. Terminators may be missing,
/// as they are from drivers' answers. Throws InvalidArgument if the list is otherwise malformed.
std::optional<Partition> decode(std::span<const std::int64_t> list, Mechanism mechanism);

}  // namespace kalta::opencl
