#include "runtime/each_series.hpp"

#include <algorithm>

#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::runtime {

void for_each_series(std::string_view operation, const BatchView& rows, const Execution& execution,
                     const std::function<void(std::int64_t, Monitor&)>& work) {
  constexpr std::int64_t points_per_piece = 4096;
  const std::int64_t piece = 1 + points_per_piece / std::max<std::int64_t>(rows.longest(), 1);
  Monitor monitor(operation, execution, static_cast<double>(rows.size()));
  monitor.poll();
  run_in_arena(execution.device, execution.threads, [&] {
    for_each_piece(rows.size(), piece, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) work(row, monitor);
      monitor.advance(static_cast<double>(end - begin));
    });
  });
  monitor.finish();
}

}  // namespace kalta::runtime
