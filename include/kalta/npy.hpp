#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

/// The bytes that start a NumPy .npy file. Follow them with the values as they lie in memory, last
/// dimension fastest, in as many pieces as you like. Throws InvalidArgument for a negative extent
/// or more than 32 dimensions. read_table reads such files.
KALTA_API std::string npy_header(DType dtype, const std::vector<std::int64_t>& shape);

}  // namespace kalta
