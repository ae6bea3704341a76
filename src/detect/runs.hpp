#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>

#include "core/values.hpp"

namespace kalta::detect {

using detail::Run;

/// The samples between two runs, or less than 0 if they overlap.
inline std::int64_t distance_between(Run a, Run b) {
  return std::max(a.start, b.start) - std::min(a.end(), b.end());
}

inline Run hull(Run a, Run b) {
  const std::int64_t start = std::min(a.start, b.start);
  return {start, std::max(a.end(), b.end()) - start};
}

inline std::int64_t total_length(std::span<const Run> runs) {
  std::int64_t total = 0;
  for (const Run& run : runs) total += run.length;
  return total;
}

/// The run within `limits` whose gains have the greatest sum; empty if none gains. NaN counts as 0.
template <class Gain>
Run best_run(Run limits, Gain gain) {
  Run best{limits.start, 0};
  double greatest = 0;
  double sum = 0;
  for (std::int64_t i = limits.start, start = i; i < limits.end(); ++i) {
    const double own = gain(i);
    sum += std::isnan(own) ? 0 : own;
    if (sum <= 0) std::tie(start, sum) = std::pair(i + 1, 0.0);
    if (sum > greatest) std::tie(best, greatest) = std::pair(Run{start, i - start + 1}, sum);
  }
  return best;
}

}  // namespace kalta::detect
