// How far a lasting step, or a drift beyond the baseline's, has moved the series. It needs no peaks
// to compare with, so it sees a fault that fills most of the series.

#include <algorithm>
#include <cmath>

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_shift(const Signals& signals, const Context& context) {
  const Subject& subject = context.subject;
  const std::vector<float>& displacement = signals.expectation.displacement;
  // A series that is neither plain noise nor vouched for may step a little as it lives.
  const double leeway = subject.has_normal_residuals || subject.baseline ? 1 : 2;
  Curve curve{.values = std::vector<float>(displacement.size()),
              .weight = 1.3,
              .ordinary = std::max(leeway * signals.expectation.tolerance, subject.resolution)};
  for (std::int64_t start = 0, end = 0; start < std::ssize(displacement); start = ++end) {
    while (end < std::ssize(displacement) && std::abs(displacement[end]) > *curve.ordinary / 2)
      ++end;
    // The drift is smoothed, so it moves before the samples do and comes back after them.
    const Run moved = best_run({start, end - start}, [&](std::int64_t i) {
      return std::clamp(signals.residual[i] / displacement[i] - 0.5, -1.5, 1.5);
    });
    for (std::int64_t i = moved.start; i < moved.end(); ++i)
      curve.values[i] = std::abs(displacement[i]);
  }
  return {curve};
}

}  // namespace kalta::detect
