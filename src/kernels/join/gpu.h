#pragma once

// What the GPU kernels need beyond the prelude, in CUDA and in OpenCL C.

#include "kernels/join/launch.h"

#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define KALTA_GPU_FN KALTA_FN
#define KALTA_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define KALTA_ATOMIC_ADD(place, value) atom_add(place, (u64)(value))
#define KALTA_ATOMIC_MIN(place, value) atom_min(place, (u64)(value))
#define KALTA_ATOMIC_MIN_SIGNED(place, value) atom_min(place, (i64)(value))
#define KALTA_ATOMIC_MAX_SIGNED(place, value) atom_max(place, (i64)(value))
#else
#define KALTA_GPU_FN __device__ __forceinline__
#define KALTA_BARRIER() __syncthreads()
#define KALTA_ATOMIC_ADD(place, value) atomicAdd((unsigned long long*)(place), (value))
#define KALTA_ATOMIC_MIN(place, value) atomicMin((unsigned long long*)(place), (value))
#define KALTA_ATOMIC_MIN_SIGNED(place, value) atomicMin((long long*)(place), (long long)(value))
#define KALTA_ATOMIC_MAX_SIGNED(place, value) atomicMax((long long*)(place), (long long)(value))
#endif

/// Ends each step of a loop that a whole group runs. Lanes that have parted would otherwise take
/// their later steps apart too, one after another.
#if !defined(__OPENCL_VERSION__) || IS_GPU
#define KALTA_REUNITE() KALTA_BARRIER()
#else
#define KALTA_REUNITE()
#endif

/// The array of `Type` at an offset into `memory`.
#define KALTA_AT(Type, offset) ((KALTA_GLOBAL Type*)(memory + (offset)))

KALTA_BEGIN

KALTA_GPU_FN struct Side side_at(KALTA_GLOBAL u8* memory, struct SideOffsets at) {
  const struct Side side = {KALTA_AT(double, at.value), KALTA_AT(double, at.mean),
                            KALTA_AT(double, at.norm),  KALTA_AT(double, at.noise),
                            KALTA_AT(u8, at.grade),     at.size};
  return side;
}

/// The last of window i's ranks.
KALTA_GPU_FN KALTA_GLOBAL u64* rank_to_beat(KALTA_GLOBAL u8* memory, const struct Launch* launch,
                                            struct SideOffsets side, i64 i) {
  return KALTA_AT(u64, side.ranks) + (i + 1) * launch->k - 1;
}

/// The block of an item, whose band's strips go to `strips`.
KALTA_GPU_FN struct Block item_block(KALTA_GLOBAL u8* memory, const struct Launch* launch, i64 item,
                                     i32 band_strips, KALTA_GLOBAL const i32** strips) {
  const i32 band = (i32)(item % launch->bands);
  *strips = KALTA_AT(i32, launch->strips) + band * band_strips;
  return block_at(launch->layout, launch->columns.size, band, item / launch->bands, (*strips)[0],
                  (*strips)[band_strips - 1]);
}

KALTA_END
