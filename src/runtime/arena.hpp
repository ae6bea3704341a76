#pragma once

#include <functional>

#include "kalta/device.hpp"

namespace kalta::runtime {

/// Runs `work` on the calling thread, in a oneTBB arena that holds its parallel loops to `threads`
/// threads (0 for no limit) and, when `device` is a part of the CPU, to that part. Any other device
/// stands for the whole CPU. Throws InvalidArgument if `threads` is negative.
void run_in_arena(const Device& device, int threads, const std::function<void()>& work);

/// The threads of such an arena.
int usable_threads(const Device& device, int threads);

}  // namespace kalta::runtime
