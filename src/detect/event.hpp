#pragma once

#include "detect/series.hpp"
#include "kalta/anomaly_kind.hpp"

namespace kalta::detect {

/// An event that reaches this share of the threshold is always kept, since it may pass with others.
inline constexpr double share_of_a_suspect = 0.6;

/// Something odd in one series.
struct Event {
  Run samples;
  AnomalyKind kind = AnomalyKind::shape;
  double score = 0;
  /// How many samples its edges may be out by.
  std::int64_t blur = 0;
  /// The length of the windows that showed it, if it is as long.
  std::int64_t window = 0;
  /// On the scale of the series: the means over the event, or the values where they differ most.
  double expected = 0;
  double observed = 0;
};

}  // namespace kalta::detect
