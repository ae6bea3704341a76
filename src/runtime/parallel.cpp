#include "runtime/parallel.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "runtime/stop.hpp"

namespace kalta::runtime {
namespace {

class Loop {
 public:
  Loop(std::int64_t size, std::int64_t piece,
       const std::function<void(std::int64_t, std::int64_t)>& work)
      : size_(size), piece_(piece), work_(work) {}

  void run(std::int64_t threads) {
    tbb::task_group helpers;
    for (std::int64_t count = 1; count < threads; ++count) helpers.run([this] { help(); });
    take_pieces();
    if (scope_.needs_polls()) poll_until_helpers_end();
    helpers.wait();
    scope_.rethrow_failure();
  }

 private:
  template <class Call>
  void inside(Call call) noexcept {
    const StopScope::Entry entry(&scope_);
    try {
      call();
    } catch (...) {
      scope_.fail();
    }
  }

  void take_pieces() noexcept {
    inside([&] {
      for (std::int64_t begin = next_.fetch_add(piece_); begin < size_;
           begin = next_.fetch_add(piece_)) {
        poll();
        work_(begin, std::min(begin + piece_, size_));
      }
    });
  }

  void help() noexcept {
    ++helping_;
    take_pieces();
    const std::scoped_lock lock(mutex_);
    if (--helping_ == 0) ended_.notify_one();
  }

  // Ctrl-C reaches a job through its callback, which oneTBB's own wait would keep from running.
  void poll_until_helpers_end() {
    // Waking from sleep takes longer than most pieces have left.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (helping_ > 0 && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
    std::unique_lock lock(mutex_);
    while (!ended_.wait_for(lock, std::chrono::milliseconds(20), [&] { return helping_ == 0; })) {
      lock.unlock();
      inside(poll);
      lock.lock();
    }
  }

  std::int64_t size_;
  std::int64_t piece_;
  const std::function<void(std::int64_t, std::int64_t)>& work_;
  StopScope scope_;
  std::atomic<std::int64_t> next_ = 0;
  std::atomic<int> helping_ = 0;
  std::mutex mutex_;
  std::condition_variable ended_;
};

}  // namespace

void for_each_piece(std::int64_t size, std::int64_t piece,
                    const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (size <= piece) {
    if (size > 0) work(0, size);
    return;
  }
  Loop(size, piece, work).run(std::min<std::int64_t>(thread_count(), (size - 1) / piece + 1));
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

}  // namespace kalta::runtime
