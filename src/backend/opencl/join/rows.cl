#include "backend/opencl/join/lanes.cl"
#include "kernels/join/gpu_rows.h"

KALTA_ROW_KERNELS(KALTA_ENTRY_POINT)
