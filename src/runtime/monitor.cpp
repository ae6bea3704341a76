#include "runtime/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kalta/error.hpp"

namespace kalta::runtime {
namespace {

constexpr std::chrono::milliseconds report_interval{50};

}  // namespace

Monitor::Monitor(std::string_view operation, const Execution& execution, double total_work)
    : operation_(operation), execution_(execution), total_work_(std::max(total_work, 1.0)) {}

void Monitor::advance(double work) {
  done_work_.fetch_add(work, std::memory_order_relaxed);
  poll();
}

bool Monitor::calls_back_here() const {
  return execution_.on_progress && std::this_thread::get_id() == caller_;
}

void Monitor::check() {
  if (execution_.stop.stop_requested()) throw Cancelled(fmt::format("{}: cancelled", operation_));
  if (calls_back_here() && Clock::now() - last_report_ >= report_interval) {
    report(std::min(done_work_.load(std::memory_order_relaxed) / total_work_, 1.0));
  }
}

void Monitor::finish() {
  if (execution_.on_progress) report(1.0);
}

void Monitor::report(double fraction) {
  // The callback may run a job of its own, which is no part of this one.
  const Entry outside(nullptr);
  last_report_ = Clock::now();
  execution_.on_progress({fraction, std::chrono::duration<double>(last_report_ - start_).count()});
}

Execution as_step(const Execution& execution, Monitor& monitor, double work) {
  Execution step = execution;
  if (execution.on_progress) {
    step.on_progress = [&monitor, work, done = 0.0](const Progress& progress) mutable {
      monitor.advance(work * (progress.fraction - std::exchange(done, progress.fraction)));
    };
  }
  return step;
}

}  // namespace kalta::runtime
