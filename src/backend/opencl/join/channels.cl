#include "backend/opencl/join/lanes.cl"
#include "kernels/prelude.h"

// Compilers for CPUs take many seconds over the unrolled loops, and gain little from them.
#if !IS_GPU || !IS_FEW
#undef KALTA_UNROLL
#define KALTA_UNROLL _Pragma("nounroll")
#endif

#include "kernels/join/gpu_channels.h"

#if IS_FEW
KALTA_FEW_CHANNEL_KERNELS(KALTA_ENTRY_POINT)
#else
KALTA_MANY_CHANNEL_KERNELS(KALTA_ENTRY_POINT)
#endif
