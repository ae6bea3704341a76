// Built with FAMILY defined, and either KIND or KALTA_ANY_KIND.

#include "kernels/random/teams.h"

#if defined(KALTA_ANY_KIND)
#define KIND kind
#endif

__kernel __attribute__((reqd_work_group_size(KALTA_TEAM_SIZE(FAMILY), 1, 1))) void random_stream(
    u32 kind, Job job, Grid grid, __global const u32* state, __global u32* next_state,
    __global const u32* table, __global const double* cells, __global u8* out, u64 first_byte) {
  __local u32 team_words[KALTA_TEAM_WORDS(FAMILY)];
  const Work work = {job,
                     grid,
                     state,
                     next_state,
                     table,
                     cells,
                     out + first_byte,
                     team_words,
                     get_group_id(0),
                     get_local_id(0)};
  run_team(FAMILY, KIND, &work);
}
