#include "watch/yardstick.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "mining/values.hpp"

namespace kalta::watching {
namespace {

using mining::quantile;

// Differences below this share of the series' spread count for little, even where it is clean
// enough to show them.
constexpr double resolution = 1e-3;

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

// The middle of the values sets the scale, so that one wild value does not hide all else.
double spread_of(const std::vector<double>& values) {
  const double middle = (quantile(values, 0.9) - quantile(values, 0.1)) / 2;
  return middle > 0 ? middle : Moments(values).deviation;
}

// Windows that hold a gap stay NaN, and count for nothing in the averages around them.
std::vector<double> averaged(const std::vector<double>& scores, std::int64_t reach) {
  std::vector<double> padded(scores.size() + 2 * reach);
  const auto means_of = [&](auto function) {
    std::ranges::transform(scores, padded.begin() + reach, function);
    return moving_means(padded, 2 * reach + 1);
  };
  std::vector<double> means = means_of([](double score) { return std::isnan(score) ? 0 : score; });
  const std::vector<double> shares =
      means_of([](double score) { return std::isnan(score) ? 0 : 1; });
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = std::isnan(scores[i]) ? NAN : means[i] / shares[i];
  }
  return means;
}

}  // namespace

std::vector<double> block_maxima(std::span<const double> values, std::int64_t size) {
  std::vector<double> maxima;
  for (std::int64_t start = 0; start < std::ssize(values); start += size) {
    double greatest = NAN;
    for (const double value : values.subspan(start, std::min(size, std::ssize(values) - start))) {
      greatest = std::fmax(greatest, value);
    }
    if (std::isfinite(greatest)) maxima.push_back(greatest);
  }
  return maxima;
}

Yardstick::Scale::Scale(std::span<const double> measures, double least_deviation)
    : median(quantile(measures, 0.5)) {
  constexpr double ninetieth_percentile = 1.2816;
  deviation = std::max((quantile(measures, 0.9) - median) / ninetieth_percentile, least_deviation);
}

double Yardstick::Scale::excess(double measure) const {
  const double deviations = (measure - median) / deviation;
  return std::isfinite(deviations) && deviations > 0 ? std::min(deviations, 1e100) : 0;
}

Yardstick::Yardstick(const Views& views, const Neighbors& neighbors)
    : median_level_(quantile(views.level, 0.5)), median_roughness_(quantile(views.roughness, 0.5)) {
  const double spread = spread_of(views.values());
  for (const Join join : joins) {
    const double unrelated = std::sqrt(2.0 * views.length(join)) * (join == by_shape ? 1 : spread);
    scales_[join] = Scale(neighbors[join].distance, resolution * unrelated);
  }

  const double typical = median_roughness_ > 0 ? median_roughness_ : Moments(views.roughness).mean;
  least_roughness_ = std::max(typical / 100, 1e-12 * spread * spread);
  std::vector<double> measures(views.windows());
  for (std::int64_t i = 0; i < views.windows(); ++i) measures[i] = level_measure(views, i);
  Scale& level = scales_[by_level] = Scale(measures, resolution * spread);
  // A shift that fills over a tenth of the series would widen its own scale. The third quartile
  // withstands it.
  constexpr double third_quartile = 0.6745;
  const double by_quartile = (quantile(measures, 0.75) - level.median) / third_quartile;
  level.deviation = std::min(level.deviation, std::max(3 * by_quartile, resolution * spread));
  for (std::int64_t i = 0; i < views.windows(); ++i) measures[i] = roughness_measure(views, i);
  scales_[by_roughness] = Scale(measures, 0.05);

  measures = views.values();
  high_ = quantile(block_maxima(measures, views.window), 0.9);
  std::ranges::transform(measures, measures.begin(), std::negate());
  low_ = -quantile(block_maxima(measures, views.window), 0.9);
}

double Yardstick::level_measure(const Views& views, std::int64_t start) const {
  return std::abs(views.level[start] - median_level_);
}

double Yardstick::roughness_measure(const Views& views, std::int64_t start) const {
  if (std::isnan(views.level[start])) return NAN;
  return std::abs(std::log((views.roughness[start] + least_roughness_) /
                           (median_roughness_ + least_roughness_)));
}

Yardstick::Excesses Yardstick::excesses(const Views& views, const Neighbors& neighbors,
                                        std::int64_t start) const {
  Excesses result{};
  for (const Join join : joins)
    result[join] = scales_[join].excess(neighbors[join].distance[start]);
  result[by_level] = scales_[by_level].excess(level_measure(views, start));
  result[by_roughness] = scales_[by_roughness].excess(roughness_measure(views, start));
  return result;
}

std::vector<double> Yardstick::scores(const Views& views, const Neighbors& neighbors) const {
  std::vector<double> scores(views.windows(), NAN);
  for (std::int64_t start = 0; start < views.windows(); ++start) {
    if (neighbors[by_shape].index[start] < 0 || neighbors[by_outline].index[start] < 0) continue;
    double sum = 0;
    for (const double excess : excesses(views, neighbors, start)) sum += excess * excess;
    scores[start] = std::sqrt(sum);
  }
  return averaged(scores, views.window / 4);
}

AnomalyKind Yardstick::kind(const Views& views, const Neighbors& neighbors, const Views& normal,
                            std::int64_t start) const {
  const auto own = std::span(views.values()).subspan(start, views.window);
  const auto [lowest, highest] = std::ranges::minmax(own);
  if (std::max(low_ - lowest, highest - high_) > (high_ - low_) / 6) return AnomalyKind::level;

  // A squared plain distance is window * (difference of means^2 + difference of deviations^2), plus
  // a term for the difference in shape. A step halfway through a window gives the first about half.
  const MatrixProfile& plain = neighbors[by_outline];
  const Moments mine(own);
  const Moments match(std::span(normal.values()).subspan(plain.index[start], views.window));
  const double difference = std::hypot(mine.mean - match.mean, mine.deviation - match.deviation);
  const bool differs = difference * std::sqrt(3.0 * plain.window) > plain.distance[start];

  // What normalising hides is a matter of level too. An odd shape moves the mean a little as well.
  const Excesses excess = excesses(views, neighbors, start);
  const bool is_hidden = std::max(excess[by_level], differs ? excess[by_outline] : 0) >
                         3 * std::max(excess[by_shape], excess[by_roughness]);
  return is_hidden ? AnomalyKind::level : AnomalyKind::shape;
}

}  // namespace kalta::watching
