#pragma once

#include "kernels/prelude.h"

KALTA_BEGIN

enum { probe_results = 10 };

/// Applies each function that a prelude defines, rather than takes from its compiler.
KALTA_FN void probe(u64 a, u64 b, double x, KALTA_GLOBAL u64* out) {
  out[0] = mul_hi(a, b);
  out[1] = mul_hi((u32)a, (u32)b);
  out[2] = rotate(a, b);
  out[3] = rotate((u32)a, (u32)b);
  out[4] = clz(b);
  out[5] = popcount(a);
  out[6] = as_ulong(as_double(min(a, b)));
  out[7] = as_uint((float)max(x, 2.0));
  out[8] = as_ulong(x * x - 1.0);
  out[9] = as_ulong(fma(x, x, -1.0));
}

KALTA_END

#if defined(__OPENCL_VERSION__)
__kernel void run_probe(u64 a, u64 b, double x, __global u64* out) { probe(a, b, x, out); }
#endif
