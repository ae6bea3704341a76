// How little the values bend, and how often they turn back.

#include <cmath>

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_bends(const Signals& signals, const Context& context) {
  const std::vector<float>& values = signals.detrended;
  const double resolution = context.subject.resolution / 2;
  const double least_turn = std::max(resolution, context.subject.flicker);
  std::vector<float> bends(values.size(), NAN);
  std::vector<float> turns(values.size(), NAN);
  for (std::size_t i = 1; i + 1 < values.size(); ++i) {
    const float before = values[i] - values[i - 1];
    const float after = values[i + 1] - values[i];
    bends[i] = after - before;
    if (!std::isnan(bends[i])) turns[i] = before * after < -least_turn * least_turn ? 1 : 0;
  }
  std::vector<Curve> curves;
  add_curves(curves, pooled(bends, Pool::root_mean_square, context.plan.scales),
             {.odd = Curve::Odd::low, .resolution = resolution, .weight = 0.9});
  add_curves(curves, pooled(turns, Pool::mean, context.plan.scales),
             {.resolution = 0.05, .weight = 0.8, .is_bounded = true});
  return curves;
}

}  // namespace kalta::detect
