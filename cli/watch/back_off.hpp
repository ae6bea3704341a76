#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace kalta::cli {

using Clock = std::chrono::steady_clock;

/// Waits twice as long after each failure, from a quarter of a second to half a minute.
class BackOff {
 public:
  [[nodiscard]] Clock::time_point due() const { return due_; }
  [[nodiscard]] bool is_due() const { return Clock::now() >= due_; }
  [[nodiscard]] int failures() const { return failures_; }

  /// Each returns how many tries in a row have failed.
  int fail() {
    due_ = Clock::now() + std::chrono::milliseconds(250 << std::min(failures_, 7));
    return ++failures_;
  }
  int succeed() { return std::exchange(failures_, 0); }

 private:
  int failures_ = 0;
  Clock::time_point due_;
};

}  // namespace kalta::cli
