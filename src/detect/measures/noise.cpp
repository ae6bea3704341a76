// How badly, or how suspiciously well, the samples follow from those beside them.

#include <algorithm>

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_noise(const Signals& signals, const Context& context) {
  std::vector<Curve> errors =
      pooled(signals.errors.forward, Pool::root_mean_square, context.plan.scales);
  const std::vector<Curve> backward =
      pooled(signals.errors.backward, Pool::root_mean_square, context.plan.scales);
  // The errors in each direction go on for a while after an event.
  for (std::size_t i = 0; i < errors.size(); ++i) {
    std::ranges::transform(errors[i].values, backward[i].values, errors[i].values.begin(),
                           [](float a, float b) { return std::min(a, b); });
  }
  const double resolution = context.subject.resolution / 2;
  std::vector<Curve> curves;
  add_curves(
      curves, errors,
      {.resolution = resolution, .weight = 0.9, .is_normal = context.subject.has_normal_residuals});
  add_curves(curves, std::move(errors),
             {.odd = Curve::Odd::low, .resolution = resolution, .weight = 1});
  return curves;
}

}  // namespace kalta::detect
