#include "kernels/prelude.h"

// Compilers for CPUs take many seconds over the unrolled loops, and gain little from them.
#if !IS_GPU
#undef KALTA_UNROLL
#define KALTA_UNROLL _Pragma("nounroll")
#endif

#include "kernels/join/gpu_sweep.h"

__kernel void join_prepare(__global u8* memory, const struct Launch launch) {
  prepare_operand(memory, &launch, get_global_id(0));
}

__kernel void join_pool(__global u8* memory, const struct Launch launch) {
  pool_column(memory, &launch, get_global_id(0));
}

__kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void join_sweep(
    __global u8* memory, const struct Launch launch) {
  __local Real staged[STAGED_REALS] __attribute__((aligned(16)));
  sweep_block(memory, &launch, get_group_id(0), get_local_id(0), staged);
}
