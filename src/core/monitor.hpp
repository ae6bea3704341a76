#pragma once

#include <atomic>
#include <chrono>
#include <string_view>
#include <thread>

#include "kalta/execution.hpp"

namespace kalta::detail {

/// Carries one job's progress out to the caller, and the caller's wish to stop in to the workers.
class Monitor {
 public:
  /// Construct it on the caller's thread. `operation` and `execution` must outlive it.
  Monitor(std::string_view operation, const Execution& execution, double total_work);

  /// Counts finished work, then polls. Any thread may call it.
  void advance(double work);
  /// Throws Cancelled after a stop request; on the caller's thread, also reports progress if due.
  void poll();
  /// Makes every later poll throw, so that the other workers stop once one has failed.
  void abandon() noexcept { abandoned_ = true; }
  /// Reports that all the work is done.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  void report(double fraction);

  std::string_view operation_;
  const Execution& execution_;
  double total_work_;
  std::atomic<double> done_work_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_report_ = start_;
};

}  // namespace kalta::detail
