#pragma once

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define KALTA_BEGIN
#define KALTA_END
#if __OPENCL_VERSION__ >= 120
#define KALTA_FN static inline __attribute__((always_inline))
#else
#define KALTA_FN
#endif
#if defined(KALTA_LANES) && KALTA_LANES == 1
#define KALTA_TEAM_BARRIER()
#else
#define KALTA_TEAM_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define KALTA_GLOBAL __global
#define KALTA_LOCAL __local
#define KALTA_RESTRICT restrict
#define KALTA_UNROLL _Pragma("unroll")

typedef uchar u8;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
