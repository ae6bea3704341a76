#pragma once

#include <cstdint>
#include <optional>

#include "kalta/execution.hpp"

namespace kalta::scanning {

/// How closely one series can be scanned in the time that there is.
struct Plan {
  /// So many samples are averaged into one.
  std::int64_t step = 1;
  /// In those means.
  std::int64_t window = 0;
  /// The windows that meet each other in a self-join.
  std::int64_t piece = 0;
  /// The samples that are used of a baseline: its last.
  std::int64_t baseline = 0;
};

/// `seconds` is the budget of this series, or empty for no limit. `baseline` is 0 without one. The
/// plan rests on nominal speeds, so that a busy machine gives the same answer.
Plan make_plan(std::int64_t samples, std::int64_t baseline, std::int64_t window,
               std::optional<double> seconds, const Execution& execution);

}  // namespace kalta::scanning
