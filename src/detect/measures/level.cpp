// How far the values lie above or below what the drift and the season expect.

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_level(const Signals& signals, const Context& context) {
  Curve style{.resolution = context.subject.resolution,
              .is_normal = context.subject.has_normal_residuals};
  std::vector<Curve> curves;
  // Without a baseline, a shift that fills most of the series would make the rest look odd.
  std::vector<float> residual =
      context.subject.baseline ? signals.residual : signals.undisplaced_residual();
  // The two sides are calibrated apart, so that frequent peaks do not hide a drop.
  for (int side = 0; side < 2; ++side) {
    style.weight = 1.1;
    add_curves(curves, {{.values = residual}}, style);
    style.weight = 0.7;
    add_curves(curves, pooled(residual, Pool::mean, context.plan.scales), style);
    for (float& value : residual) value = -value;
  }
  return curves;
}

}  // namespace kalta::detect
