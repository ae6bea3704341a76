#pragma once

// What the CUDA runtime's own files share.

#include "runtime/fork_guard.hpp"

namespace kalta::cuda {

inline constinit runtime::ForkGuard fork_guard("CUDA");

/// Making a context and loading the first kernel, on an H100.
inline constexpr double warm_up_seconds = 0.2;

/// The lowest compute capability that the kernels were compiled for, as in 75 for 7.5.
int oldest_architecture();

/// Notes that a device has a context, so that automatic choice stops counting its start-up.
void mark_warm(int ordinal);

}  // namespace kalta::cuda
