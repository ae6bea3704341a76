#include "kernels/distances/gpu.h"

#define KALTA_ENTRY_POINT(name)                                                      \
  __kernel void name(KALTA_COMPARISON_PARAMETERS) {                                  \
    compare_on_thread(get_global_id(0), compare_##name, KALTA_COMPARISON_ARGUMENTS); \
  }
KALTA_COMPARISONS(KALTA_ENTRY_POINT)
