#include "backend/cpu/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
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

void run_in_order(const std::function<std::optional<OrderedTask>()>& next) {
  const auto take = [&](tbb::flow_control& flow) {
    std::optional<OrderedTask> task = next();
    if (!task) flow.stop();
    return std::move(task).value_or(OrderedTask{});
  };
  const auto work = [](OrderedTask task) {
    task.work();
    return task;
  };
  const auto commit = [](const OrderedTask& task) { task.commit(); };
  tbb::parallel_pipeline(
      2 * static_cast<std::size_t>(thread_count()),
      tbb::make_filter<void, OrderedTask>(tbb::filter_mode::serial_in_order, take) &
          tbb::make_filter<OrderedTask, OrderedTask>(tbb::filter_mode::parallel, work) &
          tbb::make_filter<OrderedTask, void>(tbb::filter_mode::serial_in_order, commit));
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace kalta::cpu
