#include "backend/opencl/join/lanes.cl"
#include "kernels/join/gpu_walk.h"

KALTA_SUSPECT_KERNELS(KALTA_ENTRY_POINT)
