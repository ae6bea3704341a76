#pragma once

#include <cstdint>
#include <span>

#include "regimes/trace.hpp"

namespace kalta::regimes {

/// How a trace may break.
enum class Break { step, step_on_slope, bend, step_and_bend };

/// Twice the logarithms of two likelihood ratios in favour of a break.
struct BreakEvidence {
  /// Against the same model without the break.
  double over_unbroken = 0;
  /// Against the best smooth curve, with a price on each parameter.
  double over_smooth = 0;
};

/// Weighs a break before `points[at]`. The noise is taken as autoregressive, with as long a memory
/// as the residuals allow, up to that of a random walk. It works on a few dozen means of the
/// points, so that the memory is measured at the scale of the question.
BreakEvidence weigh_break(std::span<const Point> points, std::int64_t at, Break model);

/// Twice the logarithm of the likelihood ratio for a break before `points[at]`, against a level
/// that wanders under the noise as much as it does on either side. It is the best over means of
/// `finest` points and more: a sharp step stands out among short means, a slower one among long
/// ones.
double weigh_against_wander(std::span<const Point> points, std::int64_t at, Break model,
                            std::int64_t finest);

}  // namespace kalta::regimes
