#pragma once

// The dialect that g++, nvcc and OpenCL C 1.2 all compile. It is C99 with:
//
//   u8, i32, u32, i64, u64       integers of those widths; write a 64-bit constant as 1UL
//   KALTA_BEGIN, KALTA_END       around a file's code; in C++, namespace kalta::kernels
//   KALTA_FN                     before every function
//   KALTA_GLOBAL, KALTA_LOCAL    before the type that a pointer to device or team memory points to
//   KALTA_RESTRICT, KALTA_UNROLL
//   KALTA_HOST                   defined where the compiler is the CPU back end's
//   fma, sqrt, fabs, floor, ceil, rint, trunc, fmin, fmax, copysign, ldexp, isnan, isinf, isfinite,
//   min, max, mul_hi, clz, popcount, rotate, as_float, as_uint, as_double, as_ulong, NAN, INFINITY
//
// The functions are OpenCL's, so the arguments of one call must have one type. All of them, and
// + - * /, give the same bits everywhere, except that OpenCL may round float32 division and sqrt
// less well. a * b + c is never fused: ask for fma. exp, log, log1p, pow, sin, cos and atan2 are
// there too, but their last bits differ among devices. Give every struct a tag: nvcc 13 crashes on
// a std::vector of one that has none.

#if defined(__OPENCL_VERSION__)
#include "kernels/prelude_opencl.h"
#else
#include "kernels/prelude_cpp.h"
#endif
