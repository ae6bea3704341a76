#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <string>

#include "kalta/error.hpp"

namespace kalta::runtime {

/// Remembers which process started a driver. A forked child inherits the driver's locks and queues
/// but not its threads, so a call there would hang.
class ForkGuard {
 public:
  explicit constexpr ForkGuard(const char* driver) : driver_(driver) {}

  /// Call it before each use of the driver, and before taking a lock that is held over one.
  void enter() {
    pid_t owner = 0;
    const pid_t self = getpid();
    if (owner_.compare_exchange_strong(owner, self) || owner == self) return;
    throw DeviceUnavailable(std::string(driver_) +
                            " cannot be used in a process forked after it started; use the CPU, "
                            "fork earlier, or spawn the process instead");
  }

  [[nodiscard]] bool started() const noexcept { return owner_ != 0; }
  /// Whether this is such a child, where destructors must leave the driver's objects alone.
  [[nodiscard]] bool forked() const noexcept { return started() && owner_ != getpid(); }

 private:
  const char* driver_;
  std::atomic<pid_t> owner_ = 0;
};

/// `lock` runs before each fork, and `unlock` after it in both processes.
inline void hold_across_forks(void (*lock)(), void (*unlock)()) {
  pthread_atfork(lock, unlock, unlock);
}

}  // namespace kalta::runtime
