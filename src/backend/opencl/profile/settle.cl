#include "kernels/profile/gpu_settle.h"

__kernel void profile_bound(__global u8* memory, const struct Launch launch) {
  bound_suspect(memory, &launch, get_global_id(0));
}

__kernel void profile_sift(__global u8* memory, const struct Launch launch) {
  sift_suspect(memory, &launch, get_global_id(0));
}

__kernel void profile_settle(__global u8* memory, const struct Launch launch) {
  settle_suspect(memory, &launch, get_global_id(0));
}

__kernel void profile_freeze(__global u8* memory, const struct Launch launch) {
  freeze_ranks(memory, &launch, get_global_id(0));
}

__kernel void profile_walk(__global u8* memory, const struct Launch launch) {
  walk_block(memory, &launch, get_group_id(0), get_local_id(0));
}
