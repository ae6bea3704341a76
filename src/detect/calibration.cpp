#include "detect/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {

Calibration::Calibration(const Curve& curve, const Series& series, bool may_hold_faults)
    : odd_(curve.odd), resolution_(curve.resolution), negligible_(infinity) {
  if (curve.ordinary) {
    tails_.push_back({std::log(*curve.ordinary), 0.1});
  } else {
    median_ = Sample(curve.values).median();
    std::vector<float> heights(curve.values.size());
    std::ranges::transform(curve.values, heights.begin(),
                           [&](float value) { return height(value); });
    tails_ = fit_tails(curve, heights, odd_ == Curve::Odd::high ? resolution_ : 0.05, series,
                       may_hold_faults);
  }
  for (const Tail& tail : tails_)
    negligible_ = std::min(negligible_, std::exp(tail.start - 2 * tail.width));
}

// A low value is as high as its reciprocal, up to ten times the usual.
double Calibration::height(double value) const {
  if (odd_ == Curve::Odd::high) return value - median_;
  const double least = median_ / 10 + resolution_;
  return (median_ + least) / (value + least) - 1;
}

double Calibration::evidence(double value) const {
  const double own = height(value);
  if (!(own > negligible_)) return 0;
  const double log_height = std::log(own);
  double lead = -infinity;
  for (const Tail& tail : tails_) lead = std::max(lead, (log_height - tail.start) / tail.width);
  // A soft knee, so that the highest normal peaks are ranked too.
  const double excess = lead > 5 ? lead : std::log1p(std::exp(3 * lead)) / 3;
  return std::log1p(0.4 * excess);
}

}  // namespace kalta::detect
