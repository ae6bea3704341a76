#include "scan/anomalies.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "mining/ranking.hpp"
#include "mining/values.hpp"

namespace kalta::scanning {
namespace {

// Each distance's excess over the median, in standard deviations as the 90th percentile gives them.
// That puts both profiles on one scale. `unit` is the distance between unrelated windows; the floor
// that it sets keeps rounding from standing out in a series that repeats exactly.
std::vector<double> standard_scores(const MatrixProfile& profile, double unit) {
  constexpr double ninetieth_percentile = 1.2816;
  const double median = mining::quantile(profile.distance, 0.5);
  const double spread = (mining::quantile(profile.distance, 0.9) - median) / ninetieth_percentile;
  std::vector<double> scores;
  for (const double distance : profile.distance) {
    const double excess = distance - median;
    scores.push_back(excess > 1e-6 * unit ? excess / std::max(spread, 1e-3 * unit) : 0);
  }
  return scores;
}

struct Moments {
  double mean = 0;
  double deviation = 0;

  explicit Moments(std::span<const double> values) {
    double count = 0;
    for (const double value : values) {
      if (std::isnan(value)) continue;
      const double offset = value - mean;
      mean += offset / ++count;
      deviation += offset * (value - mean);
    }
    deviation = std::sqrt(deviation / count);
  }
};

// A squared plain distance is window * (difference of means^2 + difference of deviations^2), plus a
// term for the difference in shape. A step halfway through a window gives the first about half.
bool differs_in_level(std::span<const double> values, const MatrixProfile& plain,
                      std::int64_t start) {
  const Moments own(values.subspan(start, plain.window));
  const Moments match(values.subspan(plain.index[start], plain.window));
  const double level = std::hypot(own.mean - match.mean, own.deviation - match.deviation);
  return level * std::sqrt(3.0 * plain.window) > plain.distance[start];
}

// Takes the windows that belong to the event at `peak`: those that overlap it, and those to which
// the score leads without falling to half of theirs.
void take_event(std::span<const double> scores, std::int64_t peak, std::int64_t window,
                mining::Vacancies& vacancies) {
  vacancies.take(peak - window + 1, peak + window - 1);
  for (const std::int64_t direction : {-1, 1}) {
    double lowest = scores[peak];
    for (std::int64_t i = peak; i >= 0 && i < std::ssize(scores); i += direction) {
      if (!std::isfinite(scores[i]) || scores[i] == 0) break;
      lowest = std::min(lowest, scores[i]);
      if (lowest >= scores[i] / 2) vacancies.take(i, i);
    }
  }
}

}  // namespace

std::vector<Anomaly> rank_anomalies(const Grid& grid, const MatrixProfile& normalized,
                                    const MatrixProfile& plain, std::int64_t top) {
  const std::int64_t window = plain.window;
  const double unit = std::sqrt(2.0 * window);
  // The middle of the values sets the scale, so that one wild value does not hide all else.
  double spread = (mining::quantile(grid.values, 0.9) - mining::quantile(grid.values, 0.1)) / 2;
  if (spread == 0) spread = Moments(grid.values).deviation;
  const std::vector<double> by_shape = standard_scores(normalized, unit);
  std::vector<double> scores = standard_scores(plain, unit * spread);
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = std::max(scores[i], by_shape[i]);

  std::vector<Anomaly> anomalies;
  mining::Vacancies vacancies(std::ssize(scores));
  for (const std::int64_t start : mining::ranked(scores, mining::Order::highest_first)) {
    if (std::ssize(anomalies) == top || scores[start] == 0) break;
    if (!vacancies.is_free(start)) continue;
    const MatrixProfile& finder = scores[start] == by_shape[start] ? normalized : plain;
    // What normalising hides is a matter of level too.
    const bool is_level =
        by_shape[start] < scores[start] / 2 || differs_in_level(grid.values, plain, start);
    anomalies.push_back({.kind = is_level ? AnomalyKind::level : AnomalyKind::shape,
                         .rows = grid.stretch(start, window),
                         .score = scores[start],
                         .nearest = grid.stretch(finder.index[start], window)});
    take_event(scores, start, window, vacancies);
  }
  return anomalies;
}

}  // namespace kalta::scanning
