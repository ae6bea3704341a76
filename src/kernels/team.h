#pragma once

// A team of lanes works on one series: one lane on the CPU, a block on CUDA, a work-group on
// OpenCL. Every lane runs the whole kernel. All lanes must reach each team_ function that takes a
// value, and each team_barrier, together; so branch around them only on values that all lanes
// share.

#include "kernels/prelude.h"

KALTA_BEGIN

enum { max_team_size = 128 };

typedef struct Team {
  i32 lane;
  /// A power of two, and on CUDA at least a warp.
  i32 size;
  /// A slot for each lane.
  KALTA_LOCAL double* slots;
} Team;

/// Declares `team` at the top of an entry point. CUDA launches blocks of max_team_size; for OpenCL,
/// KALTA_LANES is the size of a group.
#if defined(__OPENCL_VERSION__)
#define KALTA_DECLARE_TEAM(team)              \
  __local double team##_slots[max_team_size]; \
  const Team team = {KALTA_LANES == 1 ? 0 : (i32)get_local_id(0), KALTA_LANES, team##_slots}
#elif defined(__CUDACC__)
#define KALTA_DECLARE_TEAM(team)                 \
  __shared__ double team##_slots[max_team_size]; \
  const Team team = {(i32)threadIdx.x, max_team_size, team##_slots}
#else
#define KALTA_DECLARE_TEAM(team) \
  double team##_slot = 0;        \
  const Team team = {0, 1, &team##_slot}
#endif

/// A launch cannot be interrupted, so a long kernel is run in passes. Its memory lasts from one to
/// the next.
typedef struct Pass {
  /// 0 for the first.
  i32 number;
  /// Those of the kernel's steps to take.
  i32 first_step;
  i32 end_step;
  /// A single step may be cut into parts.
  i32 part;
  i32 parts;
} Pass;

/// One series and the memory that goes with it.
typedef struct Task {
  KALTA_GLOBAL const double* values;
  i64 size;
  /// The same for every series of the batch.
  KALTA_GLOBAL const double* parameters;
  i64 parameter_count;
  /// Uninitialised, and of the sizes that the job asks for.
  KALTA_GLOBAL double* out;
  KALTA_GLOBAL double* scratch;
  Pass pass;
} Task;

/// Where a series' values, output and scratch begin in the memory of its launch.
typedef struct Offsets {
  i64 values;
  i64 out;
  i64 scratch;
} Offsets;

/// `offsets` has one more entry than there are series.
KALTA_FN Task task_of(i64 series, KALTA_GLOBAL const Offsets* offsets, KALTA_GLOBAL double* memory,
                      KALTA_GLOBAL const double* parameters, i64 parameter_count, Pass pass) {
  const Offsets at = offsets[series];
  const Task task = {memory + at.values,
                     offsets[series + 1].values - at.values,
                     parameters,
                     parameter_count,
                     memory + at.out,
                     memory + at.scratch,
                     pass};
  return task;
}

/// A loop whose turns, from 0 to `count`, are shared out among the lanes.
#define KALTA_FOR_LANES(team, i, count) for (i64 i = (team).lane; i < (count); i += (team).size)

/// The same for turns that are independent but for the reductions that `clauses` name in OpenMP's
/// words, such as reduction(+ : sum). The CPU then runs several turns at once in a vector.
#if defined(KALTA_HOST_SIMD)
#define KALTA_PRAGMA(text) _Pragma(#text)
#define KALTA_FOR_VECTOR(team, i, count, ...) \
  static_cast<void>(team);                    \
  KALTA_PRAGMA(omp simd __VA_ARGS__) for (i64 i = 0; i < (count); ++i)
#else
#define KALTA_FOR_VECTOR(team, i, count, ...) KALTA_FOR_LANES(team, i, count)
#endif

/// A lane's own loop of a few independent turns, whose number is a constant.
#define KALTA_FOR_EACH(i, count) KALTA_UNROLL for (i32 i = 0; i < (count); ++i)

/// A lane's share of the turns from 0 to some count, for loops that carry a value from turn to
/// turn.
typedef struct Share {
  i64 begin;
  i64 end;
} Share;

KALTA_FN Share lane_share(Team team, i64 count) {
  const i64 each = (count + team.size - 1) / team.size;
  const Share share = {min(team.lane * each, count), min((team.lane + 1) * each, count)};
  return share;
}

/// After it, each lane sees what the others wrote before it.
KALTA_FN void team_barrier(void) { KALTA_TEAM_BARRIER(); }

// Defines a function that gives every lane the combination of all the lanes' values. The order is
// fixed, so a result repeats on a device, but the rounding of a sum depends on the team's size.
#if defined(__CUDA_ARCH__)
#define KALTA_TEAM_REDUCTION(name, combination)                \
  KALTA_FN double name(Team team, double a) {                  \
    for (i32 step = 16; step > 0; step /= 2) {                 \
      const double b = __shfl_xor_sync(~0U, a, step);          \
      a = combination;                                         \
    }                                                          \
    if (team.lane % 32 == 0) team.slots[team.lane / 32] = a;   \
    team_barrier();                                            \
    a = team.slots[0];                                         \
    for (i32 warp = 1; warp < team.size / 32; ++warp) {        \
      const double b = team.slots[warp];                       \
      a = combination;                                         \
    }                                                          \
    team_barrier(); /* The slots are free for the next use. */ \
    return a;                                                  \
  }
#else
#define KALTA_TEAM_REDUCTION(name, combination)                \
  KALTA_FN double name(Team team, double value) {              \
    team.slots[team.lane] = value;                             \
    for (i32 step = team.size / 2; step > 0; step /= 2) {      \
      team_barrier();                                          \
      if (team.lane < step) {                                  \
        const double a = team.slots[team.lane];                \
        const double b = team.slots[team.lane + step];         \
        team.slots[team.lane] = combination;                   \
      }                                                        \
    }                                                          \
    team_barrier();                                            \
    const double result = team.slots[0];                       \
    team_barrier(); /* The slots are free for the next use. */ \
    return result;                                             \
  }
#endif

KALTA_TEAM_REDUCTION(team_sum, a + b)
// These two pass over NaN.
KALTA_TEAM_REDUCTION(team_min, fmin(a, b))
KALTA_TEAM_REDUCTION(team_max, fmax(a, b))

/// The sum of the values of the lanes before this one.
KALTA_FN double team_sum_before(Team team, double value) {
  team.slots[team.lane] = value;
  team_barrier();
  double sum = 0;
  for (i32 lane = 0; lane < team.lane; ++lane) sum += team.slots[lane];
  team_barrier();
  return sum;
}

KALTA_END
