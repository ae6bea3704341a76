#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "services/http.hpp"
#include "watch/back_off.hpp"

namespace kalta::cli {

/// Delivers messages in order, on a thread of its own, and tries again with back-off. Any that it
/// drops is reported.
class Outbox {
 public:
  static constexpr std::size_t most_waiting = 10'000;
  using Send = std::function<HttpService::Reply(const std::string& message)>;

  /// `receiver` names it in messages.
  Outbox(std::string receiver, Send send);

  /// If it is full, the oldest is dropped.
  void add(std::string message);
  /// Those that have not been delivered, the oldest first.
  [[nodiscard]] std::vector<std::string> waiting() const;
  [[nodiscard]] std::size_t size() const;
  /// How many have left it so far, in either way.
  [[nodiscard]] std::uint64_t done() const;
  /// Waits until it is empty, or has delivered nothing for that long.
  void drain(Clock::duration patience);

  [[nodiscard]] const std::string& receiver() const { return receiver_; }

 private:
  void deliver(const std::stop_token& stop);

  std::string receiver_;
  Send send_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::string> waiting_;
  std::uint64_t done_ = 0;
  std::uint64_t dropped_ = 0;
  std::jthread thread_;
};

}  // namespace kalta::cli
