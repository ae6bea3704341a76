#pragma once

#include "kernels/random/grid.h"

namespace kalta::random {

/// One kernel launch. Memory is named by a device pointer or a cl_mem, and may be null where the
/// kernel needs none.
struct Launch {
  kernels::random::Family family;
  kernels::random::Kind kind;
  kernels::random::Job job;
  kernels::random::Grid grid;
  kernels::u32 teams;
  void* state;
  void* next_state;
  void* table;
  void* cells;
  void* out;
  kernels::u64 first_byte;
};

}  // namespace kalta::random
