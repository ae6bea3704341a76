#pragma once

#include <vector>

#include "kalta/device.hpp"

namespace kalta::cpu {

/// "cpu": every processor that the process may use. They are its compute units, numbered from 0.
Device whole();

/// "cpu/units", whose threads may run on any processor.
Device unbound_part(int units);

/// A part whose threads are bound to these compute units: "cpu/2@4" if they are 4 and 5, and
/// "cpu/2@4+6" if they are 4 and 6.
Device bound_part(std::vector<int> units);

/// Bound parts of the CPU or of a part of it. An unbound part stands for the first units.
std::vector<Device> partition(const Device& device, const Partition& how);

}  // namespace kalta::cpu
