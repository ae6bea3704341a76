#include "runtime/stop.hpp"

#include <utility>

#include "kalta/error.hpp"

namespace kalta::runtime {
namespace {

thread_local StopScope* innermost = nullptr;

}  // namespace

void poll() {
  if (innermost != nullptr) innermost->check_all();
}

StopScope::Entry::Entry(StopScope* scope) noexcept : previous_(std::exchange(innermost, scope)) {}
StopScope::Entry::~Entry() { innermost = previous_; }

StopScope::StopScope() noexcept : outer_(innermost) {}

void StopScope::fail() noexcept {
  if (!has_failed_.exchange(true)) failure_ = std::current_exception();
}

void StopScope::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

bool StopScope::needs_polls() const {
  return calls_back_here() || (outer_ != nullptr && outer_->needs_polls());
}

void StopScope::check() {
  if (has_failed_) throw Cancelled("cancelled, as another thread has failed");
}

void StopScope::check_all() {
  for (StopScope* scope = innermost != nullptr ? innermost : this; scope != nullptr;
       scope = scope->outer_)
    scope->check();
}

}  // namespace kalta::runtime
