#pragma once

#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::regression {

/// The least-squares line y = slope x + intercept.
struct Line {
  double slope = 0;
  double intercept = 0;
  /// Pearson's r; 0 if y is constant.
  double correlation = 0;
  /// Of the two-sided t test that the slope is 0.
  double p_value = 0;
  /// Of the slope.
  double standard_error = 0;
};

/// A line for each series of `y`, which may differ in length. `x` is empty for 0, 1, 2..., one
/// series for all, or one for each. Every field is NaN if x is constant or either holds NaN or
/// infinity; the last two are NaN for only two points.
///
/// It runs on the host's threads whichever device is current. Throws InvalidArgument if a series
/// and its x differ in length.
KALTA_API std::vector<Line> linear(const BatchView& x, const BatchView& y,
                                   const Execution& execution = {});

}  // namespace kalta::regression
