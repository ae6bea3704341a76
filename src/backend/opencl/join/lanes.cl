#pragma once

#include "kernels/join/table.h"

#define KALTA_ENTRY_POINT(name, Argument)                                        \
  __kernel void join_##name(__global u8* memory, const struct Argument launch) { \
    name(memory, &launch, get_global_id(0));                                     \
  }
