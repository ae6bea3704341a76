#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace kalta::runtime {

/// Calls `work(begin, end)` for each piece of [0, size), on the threads of the current arena. The
/// pieces start at the multiples of `piece` however many threads there are. It polls between
/// pieces. Once one throws, the others stop at their next poll, and the caller gets that exception.
void for_each_piece(std::int64_t size, std::int64_t piece,
                    const std::function<void(std::int64_t begin, std::int64_t end)>& work);

struct OrderedTask {
  /// Runs beside the work of other tasks.
  std::function<void()> work;
  /// Runs alone, after the commit of the task before.
  std::function<void()> commit;
};

/// Runs the tasks that `next` gives, one call at a time, until it gives none. A few are in flight
/// for each thread of the current arena.
void run_in_order(const std::function<std::optional<OrderedTask>()>& next);

/// The threads of the current arena.
int thread_count();

}  // namespace kalta::runtime
