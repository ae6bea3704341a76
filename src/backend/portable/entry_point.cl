// Built once for each kernel that is used, with KALTA_KERNEL set to its name, so that a job does
// not wait for the others to compile.

#include "kernels/table.h"

__kernel void run(__global const Offsets* offsets, __global const double* values,
                  __global const double* parameters, i64 parameter_count, __global double* out,
                  __global double* scratch) {
  KALTA_DECLARE_TEAM(team);
  KALTA_KERNEL(
      team, task_of(get_group_id(0), offsets, values, parameters, parameter_count, out, scratch));
}
