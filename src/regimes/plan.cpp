#include "regimes/plan.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::regimes {
namespace {

// Measured on one core of an AMD EPYC with AVX2.
constexpr double seconds_per_sample = 7e-8;
constexpr double seconds_per_block = 1.2e-6;
constexpr double seconds_per_window = 3e-6;
constexpr double seconds_per_pair = 1e-10;

constexpr std::int64_t fewest_points = 512;

std::vector<Scale> scales_for(std::int64_t samples, std::int64_t most_points) {
  std::vector<Scale> scales;
  // Steps that divided the period would sample every cycle at the same phases, and a slip of one
  // sample would then look like a new shape. So they grow by a little more than 2.
  for (Scale scale{1, 8}; fewest_windows * scale.samples() <= samples;) {
    scales.push_back(scale);
    if (scale.points < most_points) {
      scale.points *= 2;
    } else {
      scale.step *= 2.0693;
    }
  }
  return scales;
}

double seconds_of_joins(const std::vector<Scale>& scales, std::int64_t samples,
                        std::int64_t most_points) {
  double seconds = 0;
  for (const Scale& scale : scales) {
    const double points = std::min<double>(samples / scale.step, most_points);
    seconds += points * (seconds_per_window + points * seconds_per_pair);
  }
  return seconds;
}

}  // namespace

Plan::Plan(std::int64_t samples, std::optional<double> seconds)
    : scales(scales_for(samples, 32)), join_points(samples) {
  if (seconds) {
    // The first joins get a fifth of the time: more points add little, and closer looks follow.
    const double share = *seconds / 5;
    // Windows of fewer points lose a little detail, but make room for more excerpts.
    if (seconds_of_joins(scales, samples, samples) > share) scales = scales_for(samples, 16);
    while (join_points > fewest_points && seconds_of_joins(scales, samples, join_points) > share) {
      join_points -= join_points / 16;
    }
    const double blocks = std::max<double>(share / 2 / seconds_per_block, 4 * fewest_points);
    block = std::max<std::int64_t>(std::llround(std::ceil(samples / blocks)), 1);
  }
  nominal_seconds = samples * (seconds_per_sample + seconds_per_block / block) +
                    seconds_of_joins(scales, samples, join_points);
}

std::int64_t shortest_regime(std::int64_t samples) {
  return std::clamp<std::int64_t>(samples / 12, 8, 100);
}

}  // namespace kalta::regimes
