#pragma once

#include <cstdint>
#include <functional>

#include "core/operation.hpp"
#include "kalta/execution.hpp"
#include "runtime/parallel.hpp"

namespace kalta::runtime {

/// Calls `job(i, execution)` for each i below `count`. Jobs that are too small to share out well
/// run side by side on the threads of the current arena, each on one. A GPU takes them in turn.
inline void for_each_small_job(std::int64_t count, Execution execution,
                               const std::function<void(std::int64_t, const Execution&)>& job) {
  const bool is_side_by_side = count > 1 && detail::is_cpu_or_auto(execution.device);
  if (is_side_by_side) execution.threads = 1;
  for_each_piece(count, is_side_by_side ? 1 : count, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) job(i, execution);
  });
}

}  // namespace kalta::runtime
