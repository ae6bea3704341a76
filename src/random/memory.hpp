#pragma once

#include <cstddef>
#include <string_view>

#include "core/samples.hpp"
#include "kalta/random_memory.hpp"

namespace kalta::random {

using kalta::detail::bytes_of;

/// Such as "float32".
std::string_view name_of(DType dtype);

/// The CPU for "auto", which makes values faster than a GPU could send them to the host. Throws
/// DeviceUnavailable for a list.
Device single_device(const Device& device);

/// Throws StatusError unless `output` is memory of the device's back end.
void check_memory_is_on(const Device& device, const Output& output);

}  // namespace kalta::random
