#include "watch/outbox.hpp"

#include <fmt/core.h>

#include "output.hpp"

namespace kalta::cli {

Outbox::Outbox(std::string receiver, Send send)
    : receiver_(std::move(receiver)),
      send_(std::move(send)),
      thread_([this](const std::stop_token& stop) { deliver(stop); }) {}

void Outbox::add(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == most_waiting) {
    print_message("warning",
                  fmt::format("{} messages wait for {}, so the oldest was dropped; that makes {}",
                              most_waiting, receiver_, ++dropped_));
    waiting_.pop_front();
    ++done_;
  }
  waiting_.push_back(std::move(message));
  changed_.notify_all();
}

std::vector<std::string> Outbox::waiting() const {
  const std::scoped_lock lock(mutex_);
  return {waiting_.begin(), waiting_.end()};
}

std::size_t Outbox::size() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.size();
}

std::uint64_t Outbox::done() const {
  const std::scoped_lock lock(mutex_);
  return done_;
}

void Outbox::drain(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty()) {
    if (!changed_.wait_for(lock, patience, [&, before = done_] { return done_ > before; })) return;
  }
}

void Outbox::deliver(const std::stop_token& stop) {
  BackOff back_off;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const std::string message = waiting_.front();
    const std::uint64_t place = done_;
    lock.unlock();
    const HttpService::Reply reply = send_(message);
    lock.lock();
    if (!reply.is_success() && reply.is_passing_fault()) {
      if (back_off.fail() == 1)
        print_message("warning", fmt::format("{}: {}; its events are kept, and tried again",
                                             receiver_, reply.fault()));
      changed_.wait_until(lock, stop, back_off.due(), [] { return false; });
      continue;
    }
    if (!reply.is_success()) {
      print_message("warning",
                    fmt::format("{} refused an event with {}, so it was dropped; that makes {}",
                                receiver_, reply.fault(), ++dropped_));
    }
    if (back_off.succeed() > 0) print_message("note", receiver_ + " answers again");
    // It may have been pushed out meanwhile.
    if (place == done_) {
      waiting_.pop_front();
      ++done_;
    }
    changed_.notify_all();
  }
}

}  // namespace kalta::cli
