// How unlike its nearest match a window is, once both have the same mean and spread.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "detect/matches.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {

namespace {

// A mean that a few wild windows do not move.
double usual_range(const std::vector<float>& ranges) {
  constexpr int parts = 16;
  Sample sample(ranges, 2048);
  double sum = 0;
  for (int i = 0; i < parts; ++i) sum += sample.quantile((i + 0.5) / parts);
  return sum / parts;
}

// The mean over the windows that start in each cell, times that cell's factor.
std::vector<float> by_cell(std::span<const float> windows, std::span<const float> factors,
                           Scale scale) {
  const std::size_t in_cell = std::min(scale.window, points_in_match) / 4;
  std::vector<float> means(std::min(windows.size() / in_cell, factors.size()));
  for (std::size_t i = 0; i < means.size(); ++i) {
    const auto part = windows.subspan(i * in_cell, in_cell);
    means[i] = std::accumulate(part.begin(), part.end(), 0.0F) / in_cell * factors[i];
  }
  return means;
}

}  // namespace

std::vector<Curve> measure_shape(const Signals& signals, const Context& context) {
  const std::vector<Scale>& scales = context.plan.scales;
  if (scales.empty() || scales.back().window < context.plan.shortest_match) return {};
  const auto ranges = by_window(signals.detrended, Pool::range, scales);
  const auto normal_ranges = by_window(context.subject.reference().detrended, Pool::range, scales);
  std::vector<Curve> curves;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    if (scales[i].window < context.plan.shortest_match) continue;
    const Matches matches = match_windows(signals, scales[i], context);
    // Normalising blows up the noise of a quiet window. Its distance is therefore scaled down, once
    // in proportion to its range, and once to nothing at a quarter of the usual range.
    const double usual = std::max(usual_range(normal_ranges[i]), 8 * context.subject.resolution);
    std::vector<float> faded = ranges[i];
    for (float& range : faded) range = std::max(range - context.subject.flicker, 0.0);
    // Among rare counts, the few windows with any range would all stand out.
    if (context.subject.is_coarse) std::ranges::fill(faded, 0);
    std::vector<float> gated = faded;
    for (float& factor : faded) factor = std::min(factor / usual, 1.0);
    for (float& factor : gated) factor = std::clamp(2 * factor / usual - 0.5, 0.0, 1.0);
    const auto add = [&](const std::vector<float>& values, const std::vector<float>& factors,
                         double resolution, double weight) {
      curves.push_back(
          {.scale = scales[i],
           .values = centred(by_cell(values, factors, scales[i]), scales[i].cells(signals.size())),
           .resolution = resolution,
           .weight = weight,
           .is_bounded = true});
    };
    add(matches.distance, gated, least_distance, 1.4);
    add(matches.distance, faded, least_distance, 1.2);
    add(matches.isolation, gated, 0.2, 0.6);
  }
  return curves;
}

}  // namespace kalta::detect
