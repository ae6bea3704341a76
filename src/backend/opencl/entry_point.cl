// Built once for each kernel that is used, with KALTA_KERNEL set to its name, so that a job does
// not wait for the others to compile.

#include "kernels/table.h"

// With the group's size stated, the compiler uses no more registers than it allows.
__kernel __attribute__((reqd_work_group_size(KALTA_LANES, 1, 1))) void run(
    __global const Offsets* offsets, __global double* memory, __global const double* parameters,
    i64 parameter_count, Pass pass) {
  KALTA_DECLARE_TEAM(team);
  KALTA_KERNEL(team, task_of(get_group_id(0), offsets, memory, parameters, parameter_count, pass));
}
