#pragma once

#include <cstdint>
#include <vector>

#include "repeats/repeats.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// A motif in the making.
struct Pattern {
  std::int64_t length = 0;
  /// The window that the others were matched with, then those from the nearest on.
  std::vector<std::int64_t> starts;
  /// How far the occurrences stand apart from everything else; 0 if the length was fixed.
  double distinctness = 0;

  [[nodiscard]] std::int64_t count() const { return std::ssize(starts); }
};

/// Aligns the occurrences, which were matched in means of `step` samples, at full resolution, and
/// puts the closest pair first.
Repeat at_full_resolution(const Signal& signal, Pattern pattern, std::int64_t step);

}  // namespace kalta::repeats
