#pragma once

// What the random streams' shared code needs beyond the prelude.

#include "kernels/prelude.h"

#if defined(__OPENCL_VERSION__)

#define KALTA_RANDOM_BEGIN
#define KALTA_RANDOM_END
#define KALTA_CONSTANT_FN KALTA_FN
#define KALTA_FLOAT_TABLE __constant float
#define KALTA_DOUBLE_TABLE __constant double
#define KALTA_TABLE_POINTER __constant

// A kernel that learns its kind only when it runs has just its general loops.
#if defined(KALTA_ANY_KIND)
#undef KALTA_UNROLL
#define KALTA_UNROLL
#endif

#else

#define KALTA_RANDOM_BEGIN namespace kalta::kernels::random {
#define KALTA_RANDOM_END }
#define KALTA_CONSTANT_FN KALTA_FN constexpr
#define KALTA_TABLE_POINTER const

#if defined(__CUDACC__)
// A float fits inside an instruction. A double is cheapest when read from constant memory.
#define KALTA_FLOAT_TABLE static __device__ const float
#define KALTA_DOUBLE_TABLE static __constant__ double
#else
#define KALTA_FLOAT_TABLE inline constexpr float
#define KALTA_DOUBLE_TABLE inline constexpr double
#endif

#endif

#if defined(__OPENCL_VERSION__) || defined(__CUDA_ARCH__)
#define KALTA_KEEP_LOOP _Pragma("unroll 1")
#else
#define KALTA_KEEP_LOOP
#endif
