// How far the values stray from what the drift and the season expect, to either side.

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_scatter(const Signals& signals, const Context& context) {
  std::vector<Curve> curves;
  add_curves(curves,
             pooled(signals.undisplaced_residual(), Pool::root_mean_square, context.plan.scales),
             {.resolution = context.subject.resolution, .weight = 0.8});
  return curves;
}

}  // namespace kalta::detect
