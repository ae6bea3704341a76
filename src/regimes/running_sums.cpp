#include "regimes/running_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kalta::regimes {
namespace {

constexpr std::int64_t shortest_block = 16;
constexpr std::int64_t blocks_in_reach = 8;

// Whether values differ from their mean by much more than from their neighbors: von Neumann's
// ratio.
bool is_smooth(const std::vector<double>& parts) {
  const double mean = std::accumulate(parts.begin(), parts.end(), 0.0) / parts.size();
  double scatter = 0;
  double moves = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    scatter += std::pow(parts[i] - mean, 2);
    if (i > 0) moves += std::pow(parts[i] - parts[i - 1], 2);
  }
  // Independent parts give a factor of a half.
  return scatter > 2 * moves + 1e-12;
}

}  // namespace

RunningSums::RunningSums(std::span<const double> values, std::int64_t period)
    : period_(period), sums_{0} {
  sums_.reserve(values.size() + 1);
  for (const double value : values) {
    if (!std::isnan(value)) sums_.push_back(sums_.back() + value);
  }
  if (period == 0) return;
  block_ = (shortest_block + period - 1) / period * period;
  std::vector<double> means;
  for (std::int64_t first = 0; first + block_ <= size(); first += block_) {
    // Tapered, so that little leaks in from a regime with another period.
    const double room =
        std::min<double>({block_ / 2.0, 1.0 * first, 1.0 * (size() - first - block_)});
    double sum = 0;
    for (const double shift : {-0.75, -0.25, 0.25, 0.75}) {
      sum += mean(first + shift * room, first + shift * room + block_);
    }
    means.push_back(sum / 4);
  }
  std::vector<double> around;
  for (std::int64_t i = 0; i < std::ssize(means); ++i) {
    const std::int64_t reach = std::min({blocks_in_reach, i, std::ssize(means) - 1 - i});
    around.assign(means.begin() + i - reach, means.begin() + i + reach + 1);
    std::nth_element(around.begin(), around.begin() + reach, around.end());
    levels_.push_back(around[reach]);
  }
}

double RunningSums::mean(double from, double to) const {
  const auto sum_until = [&](double place) {
    const std::int64_t i = std::min(static_cast<std::int64_t>(place), size() - 1);
    return sums_[i] + (place - i) * (sums_[i + 1] - sums_[i]);
  };
  return (sum_until(to) - sum_until(from)) / (to - from);
}

double RunningSums::baseline(double place, double window) const {
  // Either way it is a line through two levels, so that it follows a ramp to the very ends.
  if (levels_.size() >= 2 && window <= blocks_in_reach * block_) {
    const double position = place / block_ - 0.5;
    const auto i =
        std::clamp<std::int64_t>(std::llround(std::floor(position)), 0, std::ssize(levels_) - 2);
    return levels_[i] + (levels_[i + 1] - levels_[i]) * (position - i);
  }
  const double spans = std::max(std::floor(size() / window), 3.0);
  const double span = size() / spans;
  const double knot = span * std::clamp(std::floor(place / span), 1.0, spans - 2);
  const double here = mean(knot - span, knot + span);
  return here + (mean(knot, knot + 2 * span) - here) * (place - knot) / span;
}

bool RunningSums::wanders(Interval interval) const {
  const std::int64_t unit = std::max<std::int64_t>(period_, 1);
  const std::int64_t length = std::max<std::int64_t>(interval.length() / 12 / unit, 1) * unit;
  std::vector<double> heights;
  std::vector<double> roughnesses;
  const auto value = [&](std::int64_t i) { return sums_[i + 1] - sums_[i]; };
  for (std::int64_t first = interval.first; first + length <= interval.end; first += length) {
    double height = 0;
    double roughness = 0;
    for (std::int64_t i = first; i < first + length; ++i) {
      height += std::abs(value(i) - baseline(i + 0.5, shortest_block));
      if (i >= first + 2) roughness += std::abs(value(i) - 2 * value(i - 1) + value(i - 2));
    }
    heights.push_back(height / length);
    roughnesses.push_back(roughness / length);
  }
  return heights.size() >= 6 && (is_smooth(heights) || is_smooth(roughnesses));
}

}  // namespace kalta::regimes
