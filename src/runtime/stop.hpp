#pragma once

// Cancellation. Each thread is inside a chain of scopes: its job, the loops around it, and the jobs
// that called that one. A poll asks them all, so an inner job cannot forget its caller's wish.

#include <atomic>
#include <exception>

namespace kalta::runtime {

/// Throws if the work that this thread is part of should stop. Parallel loops call it between their
/// pieces, so only a piece that can be long needs to.
void poll();

class StopScope {
 public:
  /// Puts a thread inside a scope, or inside none, for as long as it lives.
  class Entry {
   public:
    explicit Entry(StopScope* scope) noexcept;
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

   private:
    StopScope* previous_;
  };

  /// It lies inside the calling thread's scope.
  StopScope() noexcept;
  virtual ~StopScope() = default;
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

  /// Keeps the exception in flight if it is the first, and makes every later poll inside throw.
  void fail() noexcept;
  [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }
  /// Call it once the threads inside have ended.
  void rethrow_failure() const;

  /// Whether this thread must go on polling while it waits, because a job's callback runs on it.
  [[nodiscard]] bool needs_polls() const;

 protected:
  virtual void check();
  [[nodiscard]] virtual bool calls_back_here() const { return false; }
  /// Checks the calling thread's scopes, or else this one's.
  void check_all();

 private:
  friend void poll();

  StopScope* outer_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace kalta::runtime
