#include "watch/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "mining/values.hpp"
#include "watch/neighbors.hpp"
#include "watch/stages.hpp"

namespace kalta::watching {
namespace {

// Data that repeats exactly has no tail to go by.
constexpr double least_threshold = 3;

// The power of the scores that has about an exponential tail: near 1 if the highest lie close
// together, and near 0, which amounts to a power law, if they lie far apart. The slope holds the
// false alarms of noise and noisy cycles to their rate.
double power_for(std::span<const double> highest) {
  double mean_log_ratio = 0;
  for (const double score : highest)
    mean_log_ratio += std::log(score / highest.back()) / (highest.size() - 1.0);
  return std::max(1 - 3.5 * mean_log_ratio, 0.05);
}

}  // namespace

std::optional<Baseline> Baseline::calibrate(Views views, const Execution& execution) {
  if (!(mining::quantile(views.values(), 0) < mining::quantile(views.values(), 1)))
    return std::nullopt;
  Stages stages(execution);
  Neighbors neighbors;
  for (const Join join : joins) {
    // Later data will find no match from its own hour in the baseline, so neither may the baseline.
    const std::int64_t exclusion = std::max(views.window, views.windows() / 8);
    neighbors[join] = join_within(views.signals[join], views.length(join),
                                  {.normalize = join == by_shape, .exclusion = exclusion},
                                  stages.until(share_through(join)));
  }
  const Yardstick yardstick(views, neighbors);
  std::vector<double> maxima = block_maxima(yardstick.scores(views, neighbors), views.window);
  if (std::ssize(maxima) < fewest_windows - 1) return std::nullopt;
  std::ranges::sort(maxima, std::greater());
  return Baseline(std::move(views), yardstick, std::move(maxima));
}

// If k maxima exceed a level by S in all, and excesses are exponential with an unknown mean,
// another exceeds it by t with chance (1 + t / S)^-k. That allows for the error in the mean, so a
// short baseline gets a higher threshold.
double Baseline::threshold(std::int64_t samples, double rate) const {
  const std::int64_t k = std::clamp<std::int64_t>(std::ssize(maxima_) / 3, 7, 40);
  if (!(maxima_[k] > 0)) return std::max(maxima_.front(), least_threshold);
  const double power = power_for(std::span(maxima_).first(k + 1));
  const double level = std::pow(maxima_[k], power);
  double excess = 0;
  for (std::int64_t i = 0; i < k; ++i) excess += std::pow(maxima_[i], power) - level;

  const double trials = std::max(static_cast<double>(samples) / views_.window, 1.0);
  const double expected = trials * (k + 1.0) / (maxima_.size() + 1);
  const double reach =
      std::pow(level + excess * (std::pow(expected / rate, 1.0 / k) - 1), 1 / power);
  return std::max({reach, maxima_.front(), least_threshold});
}

}  // namespace kalta::watching
