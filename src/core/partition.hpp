#pragma once

#include "kalta/partition.hpp"

namespace kalta::detail {

/// Throws InvalidArgument unless a device of `compute_units` has what `partition` asks for.
void validate(const Partition& partition, int compute_units);

}  // namespace kalta::detail
