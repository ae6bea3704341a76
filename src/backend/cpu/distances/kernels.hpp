#pragma once

#include "kernels/distances/job.h"

namespace kalta::cpu {

/// The doubles in the widest vector that this processor has.
int distance_lanes();

/// Runs a unit whose width is 1 or distance_lanes(), and whose memory is aligned to it.
void compare_unit(const kernels::Work& work, int comparison);

}  // namespace kalta::cpu
