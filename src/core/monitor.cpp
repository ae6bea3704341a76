#include "core/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kalta/error.hpp"

namespace kalta::detail {
namespace {

constexpr std::chrono::milliseconds report_interval{50};

}  // namespace

Monitor::Monitor(std::string_view operation, const Execution& execution, double total_work)
    : operation_(operation), execution_(execution), total_work_(std::max(total_work, 1.0)) {}

void Monitor::advance(double work) {
  done_work_.fetch_add(work, std::memory_order_relaxed);
  poll();
}

void Monitor::poll() {
  if (abandoned_ || execution_.stop.stop_requested()) {
    throw Cancelled(fmt::format("{}: cancelled", operation_));
  }
  if (execution_.on_progress && std::this_thread::get_id() == caller_ &&
      Clock::now() - last_report_ >= report_interval) {
    report(std::min(done_work_.load(std::memory_order_relaxed) / total_work_, 1.0));
  }
}

void Monitor::finish() {
  if (execution_.on_progress) report(1.0);
}

void Monitor::report(double fraction) {
  last_report_ = Clock::now();
  execution_.on_progress({fraction, std::chrono::duration<double>(last_report_ - start_).count()});
}

}  // namespace kalta::detail
