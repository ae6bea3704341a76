#include "detect/corridor.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::detect {
namespace {

// The drift is unsure over this many blocks at the end of one series and the start of the next.
constexpr double unsure_blocks = 2;

}  // namespace

Corridor::Corridor(const Series& baseline, const Expectation& good, double deviation,
                   std::int64_t block)
    : baseline_(baseline),
      block_(block),
      low_(std::ranges::min(good.drift)),
      high_(std::ranges::max(good.drift)),
      last_(good.drift.back()),
      stride_(std::max(block, baseline.size() / 200)) {
  const double wander = std::max(high_ - low_ - 1.5 * good.noise, 0.0);
  // Wander that is lost in the noise is no sign of more to come.
  reach_ = wander * wander / (wander + 2 * deviation + 1e-9);
  double farthest = deviation;
  for (std::int64_t lag = 0; lag < baseline.size(); lag += stride_) {
    for (std::int64_t i = lag; i < baseline.size(); i += stride_)
      farthest = std::max<double>(farthest, std::abs(good.drift[i] - good.drift[i - lag]));
    moves_.push_back(farthest);
  }
}

std::pair<double, double> Corridor::bounds(const Series& series, std::int64_t sample) const {
  const bool has_dates = series.clock->slots_a_day > 0 && baseline_.clock->slots_a_day > 0;
  const double elapsed =
      has_dates ? series.clock->slot(sample) - baseline_.clock->slot(baseline_.size() - 1) : sample;
  const double share = std::abs(elapsed) / baseline_.size();
  const double far = reach_ * (5 + 2 * share);
  const double strides = elapsed / stride_ + unsure_blocks;
  if (!has_dates || elapsed < 0 || strides >= moves_.size()) return {low_ - far, high_ + far};
  // Soon after the baseline's end, the level cannot be far from where that left it.
  const double near = moves_[static_cast<std::size_t>(strides)] * (2 + 4 * share);
  return {std::max(low_ - far, last_ - near), std::min(high_ + far, last_ + near)};
}

void Corridor::confine(const Series& series, Expectation& expectation) const {
  // The drift is least sure in the first and the last block.
  const std::int64_t rim = std::min(block_, (series.size() - 1) / 2);
  const std::vector<float> drift = expectation.drift;
  expectation.displacement.resize(series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    const std::pair<double, double> range = bounds(series, i);
    const auto excess = [&](std::int64_t sample) {
      return drift[sample] - std::clamp<double>(drift[sample], range.first, range.second);
    };
    const double own = excess(i);
    const double inner = excess(std::clamp(i, rim, series.size() - 1 - rim));
    expectation.displacement[i] += std::abs(inner) < std::abs(own) ? inner : own;
    expectation.drift[i] -= own;
  }
}

}  // namespace kalta::detect
