#pragma once

// Sobol points in Gray-code order. Values have 64 bits; a 32-bit generator's fill the high half.

#include "kernels/random/job.h"

KALTA_RANDOM_BEGIN

KALTA_FN u64 sobol_entry(KALTA_GLOBAL const u32* dimension, u32 k) {
  return (u64)dimension[2 * k] << 32 | dimension[2 * k + 1];
}

KALTA_FN u32 lowest_bit(u64 x) { return 63 - (u32)clz(x & (0 - x)); }

KALTA_FN u64 sobol_value(KALTA_GLOBAL const u32* dimension, u64 point) {
  u64 value = sobol_entry(dimension, SOBOL_CONSTANT);
  for (u64 gray = point ^ point >> 1; gray != 0; gray &= gray - 1) {
    value ^= sobol_entry(dimension, lowest_bit(gray));
  }
  return value;
}

/// What to XOR into the values of the 2^bits points before `point`, a multiple of that, to get
/// those of the 2^bits from it on.
KALTA_FN u64 sobol_change(KALTA_GLOBAL const u32* dimension, u32 bits, u64 point) {
  const u64 change = sobol_entry(dimension, lowest_bit(point | 1UL << 63));
  return bits == 0 ? change : change ^ sobol_entry(dimension, bits - 1);
}

KALTA_RANDOM_END
