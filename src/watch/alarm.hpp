#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mining/values.hpp"
#include "watch/events.hpp"

namespace kalta::watching {

/// Turns each window's score in turn, as a multiple of the threshold, into events.
class Alarm {
 public:
  /// Whether this score would be the peak of an event that is still to be reported.
  [[nodiscard]] bool would_peak(double ratio) const { return ratio > peak_ratio_ && !is_muted_; }
  /// Returns the event, if this window ends it or makes it too long to wait for. After that nothing
  /// is returned until the scores have been under the threshold for a whole window.
  std::optional<Event> add(std::int64_t start, double ratio, std::int64_t window);
  /// Returns an event that is still to be reported.
  std::optional<Event> flush();

  [[nodiscard]] bool is_sounding(std::int64_t start) const { return last_high_ == start; }
  /// The samples from `first` on that should not count as normal. Of a long event these are only
  /// the two ends, so that a lasting change is learnt.
  const std::vector<mining::Run>& tainted_since(std::int64_t first);

 private:
  /// Those of the open event, from its first window on.
  std::vector<double> ratios_;
  double peak_ratio_ = 1;
  std::int64_t first_high_ = -1;
  std::int64_t last_high_ = -1;
  bool is_muted_ = false;
  std::vector<mining::Run> tainted_;
};

}  // namespace kalta::watching
