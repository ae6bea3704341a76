#pragma once

#include <cstdint>
#include <vector>

#include "repeats/signal.hpp"

namespace kalta::repeats {

/// Noise has patterns about as distinct as this.
inline constexpr double chance_distinctness = 1;

/// A motif in the making.
struct Pattern {
  std::int64_t length = 0;
  /// The window that the others were matched with, then those from the nearest on.
  std::vector<std::int64_t> starts;
  /// How far the occurrences stand apart from everything else; 0 if the length was fixed.
  double distinctness = 0;

  [[nodiscard]] std::int64_t count() const { return std::ssize(starts); }
  [[nodiscard]] bool has_own_length() const { return distinctness > 0; }
};

/// Aligns the occurrences, which were matched in means of `step` samples, at full resolution, and
/// puts the closest pair first. Returns its correlation.
double align_at_full_resolution(const Signal& signal, Pattern& pattern, std::int64_t step);

}  // namespace kalta::repeats
