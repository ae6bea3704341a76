#pragma once

#include <vector>

#include "detect/event.hpp"

namespace kalta::detect {

struct Outages {
  /// The gaps and the runs of one value that are far longer than the series, or its baseline,
  /// usually has.
  std::vector<Event> events;
  /// The share of the samples in long gaps that are too common to be events, though neither the
  /// calendar nor a baseline explains them.
  double blind_share = 0;
  /// The share in long runs of one value that were taken as normal.
  double flat_share = 0;
};

/// Each event scores over `threshold`. `zero` is where a reading of 0 lies on the series' scale.
Outages find_outages(const Series& series, const Series* baseline, double zero, double threshold);

}  // namespace kalta::detect
