#pragma once

// What the CUDA runtime's own files share.

#include "backend/fork_guard.hpp"

namespace kalta::cuda {

inline constinit detail::ForkGuard fork_guard("CUDA");

/// The lowest compute capability that the kernels were compiled for, as in 75 for 7.5.
int oldest_architecture();

/// Notes that a device has a context, so that automatic choice stops counting its start-up.
void mark_warm(int ordinal);

}  // namespace kalta::cuda
