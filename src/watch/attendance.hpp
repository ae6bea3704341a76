#pragma once

#include <cstdint>

#include "watch/signal.hpp"

/// Tells when a series has stopped, by the rows of the others.
namespace kalta::watching {

/// Time that passes only while rows come. When all series pause together, none is missing.
class ActiveClock {
 public:
  void advance_to(std::int64_t time);
  [[nodiscard]] double now() const { return active_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(has_started_, latest_, pace_, active_);
  }

 private:
  bool has_started_ = false;
  std::int64_t latest_ = 0;
  /// About the longest of the usual steps.
  double pace_ = 0;
  double active_ = 0;
};

/// When one series is due, on that clock.
struct Presence {
  std::int64_t readings = 0;
  Moment last;
  double last_seen = 0;
  double usual_gap = 0;
  double longest_gap = 0;
  /// When it is next looked at.
  double check_at = HUGE_VAL;
  bool is_missing = false;
  bool is_forgotten = false;

  void see(const Moment& moment, double now);
  /// Whether its pace is known well enough to miss it.
  [[nodiscard]] bool is_regular() const { return readings >= 20 && usual_gap > 0; }
  [[nodiscard]] double missing_at() const { return last_seen + allowance(); }
  /// `pace` stands in for its own while it has none.
  [[nodiscard]] double forgotten_at(double pace) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(readings, last, last_seen, usual_gap, longest_gap, check_at, is_missing);
  }

 private:
  [[nodiscard]] double allowance() const;
};

}  // namespace kalta::watching
