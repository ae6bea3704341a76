#include "runtime/arena.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "core/device_state.hpp"
#include "kalta/error.hpp"
#include "runtime/machine.hpp"

namespace kalta::runtime {
namespace {

/// Holds the threads in an arena to some processors, and gives each its own mask back.
class Binding : public tbb::task_scheduler_observer {
 public:
  Binding(tbb::task_arena& arena, const std::vector<int>& processors)
      : task_scheduler_observer(arena) {
    CPU_ZERO(&mask_);
    for (const int processor : processors) CPU_SET(processor, &mask_);
    observe(true);
  }

  // Workers linger in an arena after its work is done, and would leave unobserved.
  ~Binding() override {
    {
      const std::scoped_lock lock(mutex_);
      is_over_ = true;
      for (const auto& [thread, mask] : own_masks_)
        pthread_setaffinity_np(thread, sizeof(mask), &mask);
      own_masks_.clear();
    }
    observe(false);
  }

  void on_scheduler_entry(bool /*is_worker*/) override {
    const std::scoped_lock lock(mutex_);
    cpu_set_t own;
    if (is_over_ || sched_getaffinity(0, sizeof(own), &own) != 0) return;
    own_masks_.emplace(pthread_self(), own);
    sched_setaffinity(0, sizeof(mask_), &mask_);
  }

  void on_scheduler_exit(bool /*is_worker*/) override {
    const std::scoped_lock lock(mutex_);
    if (const auto own = own_masks_.extract(pthread_self())) {
      sched_setaffinity(0, sizeof(cpu_set_t), &own.mapped());
    }
  }

 private:
  cpu_set_t mask_;
  std::mutex mutex_;
  bool is_over_ = false;
  std::map<pthread_t, cpu_set_t> own_masks_;
};

/// Marks a job's time in oneTBB, so that a forked child never waits on a lock whose holder was left
/// in the parent.
class Job {
 public:
  Job() {
    [[maybe_unused]] static const int registered = pthread_atfork(before_fork, nullptr, in_child);
    if (is_broken_) {
      throw DeviceUnavailable(
          "this process was forked while a job was running, so its thread pool is unusable; fork "
          "between jobs, or spawn the process instead");
    }
    ++running_;
  }

  ~Job() {
    last_end_ = Clock::now();
    --running_;
  }

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

 private:
  using Clock = std::chrono::steady_clock;

  static void before_fork() {
    if (is_broken_ || running_ > 0) return;
    // With the workers joined, parent and child each start new ones when they next need them.
    tbb::task_scheduler_handle scheduler{tbb::attach{}};
    if (tbb::finalize(scheduler, std::nothrow)) return;
    // Another living thread has used oneTBB. Its workers take no lock once they have gone to sleep,
    // and the child then works on its calling threads alone.
    constexpr std::chrono::milliseconds time_to_sleep(50);
    std::this_thread::sleep_until(last_end_.load() + time_to_sleep);
  }

  static void in_child() { is_broken_ = is_broken_ || running_ > 0; }

  static inline std::atomic<int> running_ = 0;
  static inline std::atomic<Clock::time_point> last_end_;
  static inline bool is_broken_ = false;
};

}  // namespace

int usable_threads(const Device& device, int threads) {
  const bool is_single_cpu = device.backend() == Backend::cpu && device.members().size() == 1;
  const int units =
      is_single_cpu ? std::min(device.compute_units(), usable_processors()) : usable_processors();
  return threads > 0 ? std::min(threads, units) : units;
}

void run_in_arena(const Device& device, int threads, const std::function<void()>& work) {
  if (threads < 0) {
    throw InvalidArgument(
        fmt::format("threads is {}; use a positive number, or 0 for all", threads));
  }
  const Job job;
  // A new arena has a slot free for the calling thread; a shared one might hand `work` to another.
  tbb::task_arena arena(usable_threads(device, threads));
  std::optional<Binding> binding;
  if (std::vector<int> bound = detail::DeviceState::of(device).cpu_units; !bound.empty()) {
    for (int& unit : bound) unit = processors()[unit];
    binding.emplace(arena, bound);
  }
  arena.execute(work);
}

}  // namespace kalta::runtime
