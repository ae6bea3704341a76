// How far, or how little, the values move from sample to sample.

#include <cmath>

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_travel(const Signals& signals, const Context& context) {
  const std::vector<float>& values = signals.detrended;
  std::vector<float> moves(values.size(), NAN);
  for (std::size_t i = 1; i < values.size(); ++i) moves[i] = std::abs(values[i] - values[i - 1]);
  const std::vector<Curve> travel = pooled(moves, Pool::mean, context.plan.scales);
  const double resolution = context.subject.resolution / 2;
  std::vector<Curve> curves;
  add_curves(curves, travel, {.resolution = resolution, .weight = 0.5});
  add_curves(curves, travel, {.odd = Curve::Odd::low, .resolution = resolution, .weight = 0.8});
  return curves;
}

}  // namespace kalta::detect
