#pragma once

// A spike leaves rounding error in every running sum that has passed over it, so frequent ones
// would leave no window fit for a sweep. The windows are then swept in two parts, each with a
// series of its own in which the other's are gaps. A pair measures the same in either.

#include <vector>

#include "join/windows.hpp"

namespace kalta::join {

/// Each has an element for each series of the join, unless a split would not pay.
struct SpikeParts {
  /// The windows that hold no spike, in a series with the spikes taken out.
  std::vector<Windows> calm;
  std::vector<Windows> spiked;

  [[nodiscard]] bool empty() const { return calm.empty(); }
};

SpikeParts split_at_spikes(const Join& join);

}  // namespace kalta::join
