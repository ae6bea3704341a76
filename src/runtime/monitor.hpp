#pragma once

#include <atomic>
#include <chrono>
#include <string_view>
#include <thread>

#include "kalta/execution.hpp"
#include "runtime/stop.hpp"

namespace kalta::runtime {

/// Carries one job's progress out to the caller, and the caller's wish to stop in to the workers.
/// While it lives, every poll by its thread or by that thread's loops reaches it.
class Monitor final : private StopScope {
 public:
  /// Construct it on the caller's stack. `operation` and `execution` must outlive it.
  Monitor(std::string_view operation, const Execution& execution, double total_work);

  /// Counts finished work, then polls. Any thread may call it.
  void advance(double work);

  /// Throws Cancelled after a stop request; on the caller's thread, also reports progress if due.
  void poll() { check_all(); }

  [[nodiscard]] double elapsed_seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// Reports that all the work is done.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  void check() override;
  [[nodiscard]] bool calls_back_here() const override;
  void report(double fraction);

  std::string_view operation_;
  const Execution& execution_;
  double total_work_;
  std::atomic<double> done_work_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_report_ = start_;
  Entry entry_{this};
};

/// For a step of a longer job: its progress advances `monitor` by `work` in all.
[[nodiscard]] Execution as_step(const Execution& execution, Monitor& monitor, double work);

}  // namespace kalta::runtime
