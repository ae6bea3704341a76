#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "kalta/watch.hpp"
#include "watch/outbox.hpp"

namespace kalta::cli {

struct ReceiverOptions {
  std::optional<std::string> webhook;
  std::optional<std::string> alertmanager;
  /// Alertmanager tells nobody of an alert that ends within its group_wait, by default 30 s.
  double alert_seconds = 35;
  bool resolved = false;

  void declare(Arguments& arguments);
};

/// Where events go: standard output, a webhook and an Alertmanager.
class Receivers {
 public:
  explicit Receivers(const ReceiverOptions& options);

  void print(const WatchEvent& event) const;
  void send(const WatchEvent& event);
  /// Tells Alertmanager now and then which events are still open, as it would resolve them itself.
  void renew(const Watch& watch);

  /// What has not been delivered, for restore().
  [[nodiscard]] std::vector<std::string> waiting() const;
  void restore(const std::vector<std::string>& waiting);
  /// It changes whenever a message stops waiting.
  [[nodiscard]] std::uint64_t done() const;
  /// Gives the receivers a last chance, and returns how many messages still wait.
  std::size_t drain();

 private:
  bool resolved_;
  std::unique_ptr<Outbox> webhook_;
  std::unique_ptr<Outbox> alertmanager_;
  std::optional<Clock::time_point> renewed_;
};

}  // namespace kalta::cli
