#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "detect/runs.hpp"

namespace kalta::detect {

/// When each sample was taken. The channels of one table share it.
struct Clock {
  /// Each sample's time, in steps. They rise by one, but for gaps that the samples leave out. Empty
  /// stands for 0, 1, 2 and so on.
  std::vector<std::int64_t> slots;
  /// The length of a slot; 0 without times, and NaN if they are too uneven for slots.
  double slot_seconds = 0;
  /// If the times have dates, how many slots make a day; otherwise 0.
  double slots_a_day = 0;
  /// The samples near which the clocks may have been changed by an hour.
  std::vector<std::int64_t> possible_changes;

  [[nodiscard]] std::int64_t slot(std::int64_t sample) const {
    return slots.empty() ? sample : slots[sample];
  }
};

/// Samples in the order of time, on a scale where their usual spread is about 1.
struct Series {
  /// NaN where there is no reading.
  std::vector<double> values;
  std::shared_ptr<const Clock> clock = std::make_shared<const Clock>();
  /// Differences below this are rounding.
  double resolution = 0;
  /// Lengths at which it may repeat, the likeliest first.
  std::vector<std::int64_t> periods;

  [[nodiscard]] std::int64_t size() const { return std::ssize(values); }
};

}  // namespace kalta::detect
