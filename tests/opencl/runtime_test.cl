#include "kernels/prelude.h"

__kernel void affine(__global double* values, double scale, i64 shift) {
  values[get_global_id(0)] = values[get_global_id(0)] * scale + (double)shift;
}

__kernel void reverse_groups(__global i32* values, __local i32* group) {
  const size_t lane = get_local_id(0);
  group[lane] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = group[get_local_size(0) - 1 - lane];
}
