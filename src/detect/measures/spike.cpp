// How far one sample lies from what its neighbors on both sides predict.

#include "detect/measure.hpp"

namespace kalta::detect {

std::vector<Curve> measure_spike(const Signals& signals, const Context& context) {
  Curve rise{.values = signals.errors.between,
             .resolution = context.subject.resolution,
             .weight = context.subject.has_normal_errors ? 1.2 : 0.7,
             .is_normal = context.subject.has_normal_errors};
  Curve fall = rise;
  for (float& value : fall.values) value = -value;
  return {rise, fall};
}

}  // namespace kalta::detect
