// How narrow a range the values of a window cover.

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_range(const Signals& signals, const Context& context) {
  std::vector<Curve> curves;
  add_curves(curves, pooled(signals.detrended, Pool::range, context.plan.scales),
             {.odd = Curve::Odd::low, .resolution = 2 * context.subject.resolution, .weight = 0.9});
  return curves;
}

}  // namespace kalta::detect
