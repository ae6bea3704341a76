#include "backend/cpu/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace kalta::cpu {

void for_each_piece(std::int64_t size, std::int64_t piece,
                    const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (size <= piece) {
    if (size > 0) work(0, size);
    return;
  }
  tbb::parallel_for(std::int64_t{0}, size, piece,
                    [&](std::int64_t begin) { work(begin, std::min(begin + piece, size)); });
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace kalta::cpu
