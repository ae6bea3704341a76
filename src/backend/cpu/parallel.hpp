#pragma once

#include <cstdint>
#include <functional>

namespace kalta::cpu {

/// Calls `work(begin, end)` for each piece of [0, size), on the threads of the current arena. The
/// pieces start at the multiples of `piece` however many threads there are.
void for_each_piece(std::int64_t size, std::int64_t piece,
                    const std::function<void(std::int64_t begin, std::int64_t end)>& work);

/// The threads of the current arena.
int thread_count();

}  // namespace kalta::cpu
