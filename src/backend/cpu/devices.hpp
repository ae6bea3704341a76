#pragma once

#include <optional>

#include "kalta/device.hpp"

namespace kalta::cpu {

/// "cpu": every processor that the process may use.
Device whole();

/// "cpu/units", whose threads may run anywhere, or "cpu/units@first_unit", whose threads are bound
/// to those processors. Throws DeviceUnavailable if there are not that many.
Device part(int units, std::optional<int> first_unit);

}  // namespace kalta::cpu
