#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"

namespace kalta::regimes {

/// The positions from `first` up to, but without, `end`.
struct Interval {
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t length() const { return end - first; }
  auto operator<=>(const Interval&) const = default;
};

/// A significant division of an interval.
struct Split {
  /// The first position of the second part.
  std::int64_t at = 0;
  /// How far the test was passed.
  double evidence = 0;
  /// Which of its alternatives the test preferred.
  int model = 0;
  Interval tested;
};

using SplitTest = std::function<std::optional<Split>(Interval)>;

/// The splits of `size` positions, in order. Overlapping intervals are tested from the length
/// `narrowest` up, never across a split already found, so that changes do not mask one another:
/// Baranowski, Chen and Fryzlewicz's narrowest-over-threshold rule.
std::vector<Split> search_splits(std::int64_t size, std::int64_t narrowest, const SplitTest& test,
                                 const Execution& execution);

/// From the split before `splits[i]` to the one after it, or to the ends.
Interval between_neighbors(const std::vector<Split>& splits, std::size_t i, std::int64_t size);

/// The position in `zone` that makes least the sum of `excess` before it, where `excess` is by how
/// much a position fits the first regime worse than the second. NaN counts as 0.
std::int64_t best_handover(Interval zone, const std::function<double(std::int64_t)>& excess);

/// Throws Cancelled after a stop request.
void check_stop(const Execution& execution);

}  // namespace kalta::regimes
