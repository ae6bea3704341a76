#include "backend/cpu/each_series.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"

namespace kalta::cpu {

void for_each_piece_or_stop(std::int64_t size, std::int64_t piece, detail::Monitor& monitor,
                            const std::function<void(std::int64_t, std::int64_t)>& work) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  for_each_piece(size, piece, [&](std::int64_t begin, std::int64_t end) {
    if (has_failed) return;
    try {
      work(begin, end);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
      monitor.abandon();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void for_each_series(std::string_view operation, const BatchView& rows, const Execution& execution,
                     const std::function<void(std::int64_t, detail::Monitor&)>& work) {
  constexpr std::int64_t points_per_piece = 4096;
  const std::int64_t piece = 1 + points_per_piece / std::max<std::int64_t>(rows.longest(), 1);
  detail::Monitor monitor(operation, execution, static_cast<double>(rows.size()));
  monitor.poll();
  run_in_arena(execution.device, execution.threads, [&] {
    for_each_piece_or_stop(rows.size(), piece, monitor, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) work(row, monitor);
      monitor.advance(static_cast<double>(end - begin));
    });
  });
  monitor.finish();
}

}  // namespace kalta::cpu
