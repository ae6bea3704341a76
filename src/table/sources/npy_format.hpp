#pragma once

#include <array>
#include <string_view>

#include "kalta/series.hpp"

namespace kalta::tables {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// NumPy's code for each DType, in the order of the enumeration.
inline constexpr std::array<std::string_view, 10> npy_codes{"f8", "f4", "i1", "i2", "i4",
                                                            "i8", "u1", "u2", "u4", "u8"};

constexpr std::string_view npy_code(DType dtype) { return npy_codes.at(static_cast<int>(dtype)); }

}  // namespace kalta::tables
