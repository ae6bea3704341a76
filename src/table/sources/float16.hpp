#pragma once

#include <cmath>
#include <vector>

namespace kalta::tables {

/// Turns the bits of half-precision numbers, each held as a whole number, into their values.
inline std::vector<double> from_float16(std::vector<double> values) {
  for (double& value : values) {
    if (std::isnan(value)) continue;
    const auto bits = static_cast<int>(value);
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    value = exponent == 31 ? NAN : bits >> 15 == 0 ? size : -size;
  }
  return values;
}

}  // namespace kalta::tables
