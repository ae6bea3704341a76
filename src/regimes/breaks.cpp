#include "regimes/breaks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace kalta::regimes {
namespace {

constexpr std::int64_t most_means = 96;
constexpr std::int64_t means_in_reach = 256;
constexpr double price_of_parameter = 3;
constexpr int smooth_degree = 5;

using Column = std::vector<double>;

double dot(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Least squares, a regressor at a time, by modified Gram-Schmidt.
class Regression {
 public:
  explicit Regression(Column values) : residuals_(std::move(values)) {}

  void add(Column column) {
    const double before = dot(column, column);
    for (const Column& unit : basis_) remove(column, unit);
    const double squares = dot(column, column);
    if (squares <= 1e-20 * before) return;
    log_determinant_ += std::log(squares);
    const double scale = 1 / std::sqrt(squares);
    for (double& value : column) value *= scale;
    remove(residuals_, column);
    basis_.push_back(std::move(column));
  }

  [[nodiscard]] const Column& residuals() const { return residuals_; }
  [[nodiscard]] double squares() const { return dot(residuals_, residuals_); }
  /// Of the matrix of the regressors' products.
  [[nodiscard]] double log_determinant() const { return log_determinant_; }
  [[nodiscard]] double rank() const { return basis_.size(); }

 private:
  static void remove(Column& column, const Column& unit) {
    const double part = dot(column, unit);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] -= part * unit[i];
  }

  Column residuals_;
  std::vector<Column> basis_;
  double log_determinant_ = 0;
};

// Means of equally many points, none of which spans the break. Times are counted from the break, in
// the usual distance between two means.
struct Means {
  Means(std::span<const Point> points, std::int64_t at, std::int64_t block) {
    const double origin = (points[at - 1].time + points[at].time) / 2;
    for (std::int64_t first = at % block; first + block <= std::ssize(points); first += block) {
      const LineFit fit = fit_line(points.subspan(first, block), {origin, points[at].value});
      times.push_back(fit.times / block);
      values.push_back(fit.mean());
    }
    before = at / block;
    Column distances(times.size());
    std::adjacent_difference(times.begin(), times.end(), distances.begin());
    const auto middle = distances.begin() + std::ssize(distances) / 2;
    std::nth_element(distances.begin() + 1, middle, distances.end());
    for (double& time : times) time /= *middle;
  }

  Column times;
  Column values;
  std::int64_t before = 0;
};

// Turns AR(1) noise into white noise. More is forgotten over a gap.
class Whitener {
 public:
  Whitener(const Column& times, double memory) : kept_(times.size()), gain_(times.size()) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (i > 0 && memory > 0) {
        const double distance = times[i] - times[i - 1];
        kept_[i] = std::abs(distance - 1) < 1e-6 ? memory : std::pow(memory, distance);
      }
      gain_[i] = std::sqrt((1 - memory * memory) / (1 - kept_[i] * kept_[i]));
    }
  }

  Column operator()(Column column) const {
    for (std::size_t i = column.size() - 1; i > 0; --i) {
      column[i] = gain_[i] * (column[i] - kept_[i] * column[i - 1]);
    }
    column[0] *= gain_[0];
    return column;
  }

 private:
  Column kept_;
  Column gain_;
};

// Turns a random walk seen through white noise into white noise, by a Kalman filter that knows
// nothing of the first level. `wander` is the variance of a move over that of the noise.
class WalkWhitener {
 public:
  WalkWhitener(const Column& times, double wander) : variance_(times.size(), 1) {
    double doubt = 1;
    for (std::size_t i = 1; i < times.size(); ++i) {
      variance_[i] = 1 + doubt + wander * (times[i] - times[i - 1]);
      doubt = 1 - 1 / variance_[i];
    }
  }

  Column operator()(Column column) const {
    double level = column[0];
    for (std::size_t i = 0; i < column.size(); ++i) {
      const double surprise = column[i] - level;
      level += surprise - surprise / variance_[i];
      column[i] = surprise / std::sqrt(variance_[i]);
    }
    return column;
  }

  [[nodiscard]] double log_determinant() const {
    double sum = 0;
    for (const double variance : variance_) sum += std::log(variance);
    return sum;
  }

 private:
  Column variance_;
};

template <class Function>
Column tabulate(const Means& means, Function function) {
  Column column(means.times.size());
  std::transform(means.times.begin(), means.times.end(), column.begin(), function);
  return column;
}

Regression fit_unbroken(const Means& means, Break model, const auto& whiten) {
  Regression fit(whiten(means.values));
  fit.add(whiten(Column(means.times.size(), 1)));
  if (model != Break::step) fit.add(whiten(means.times));
  return fit;
}

Regression with_break(Regression fit, const Means& means, Break model, const auto& whiten) {
  if (model != Break::bend) {
    fit.add(whiten(tabulate(means, [](double t) { return t > 0 ? 1.0 : 0.0; })));
  }
  if (model == Break::bend || model == Break::step_and_bend) {
    fit.add(whiten(tabulate(means, [](double t) { return std::max(t, 0.0); })));
  }
  return fit;
}

double lag_one_correlation(const Column& values) {
  const double squares = dot(values, values);
  if (squares == 0) return 0;
  return std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0) / squares;
}

// The variance that bears on the break. The shorter side's counts for more, as in Welch's test, and
// correlation that whitening has left inflates it.
double noise_variance(const Column& residuals, std::int64_t before) {
  const auto cut = residuals.begin() + before;
  const double count = residuals.size();
  const double left = std::inner_product(residuals.begin(), cut, residuals.begin(), 0.0);
  const double right = std::inner_product(cut, residuals.end(), cut, 0.0);
  const double odds = before / (count - before);
  const double correlation = std::clamp(lag_one_correlation(residuals), 0.0, 0.95);
  return std::max(left + right, left / odds + right * odds) / count * (1 + correlation) /
         (1 - correlation);
}

// The evidence for a break under the amount of wander that has the greatest restricted likelihood.
double over_wander(const Means& means, Break model) {
  const double count = means.times.size();
  const double rounding = 1e-12 * dot(means.values, means.values) + 1e-24;
  double least_deviance = HUGE_VAL;
  double evidence = 0;
  // From a walk that never leaves the noise to one that drowns it.
  for (std::int64_t wander = 1; wander < 30 * count * count; wander *= 3) {
    const WalkWhitener whiten(means.times, wander / (count * count));
    const Regression unbroken = fit_unbroken(means, model, whiten);
    const Regression broken = with_break(unbroken, means, model, whiten);
    const double freedom = count - 1 - broken.rank();
    const double squares = broken.squares() + rounding;
    const double deviance =
        freedom * std::log(squares) + whiten.log_determinant() + broken.log_determinant();
    if (deviance >= least_deviance) continue;
    least_deviance = deviance;
    evidence = freedom * std::log((unbroken.squares() + rounding) / squares);
  }
  return evidence;
}

}  // namespace

double weigh_against_wander(std::span<const Point> points, std::int64_t at, Break model,
                            std::int64_t finest) {
  const std::int64_t size = std::ssize(points);
  double best = 0;
  for (std::int64_t block = finest; 2 * block <= std::min(at, size - at); block *= 4) {
    if (block > finest && size / block < most_means / 2) break;
    const std::int64_t reach = means_in_reach * block;
    const std::int64_t first = std::max<std::int64_t>(at - reach, 0);
    const auto nearby = points.subspan(first, std::min(at + reach, size) - first);
    best = std::max(best, over_wander(Means(nearby, at - first, block), model));
  }
  return best;
}

BreakEvidence weigh_break(std::span<const Point> points, std::int64_t at, Break model) {
  const Means means(points, at, (std::ssize(points) - 1) / most_means + 1);
  const double count = means.times.size();
  if (means.before < 2 || count - means.before < 2) return {};

  const Whitener unchanged(means.times, 0);
  const Regression plain =
      with_break(fit_unbroken(means, model, unchanged), means, model, unchanged);
  // A fitted break takes up some of the memory, most of all a random walk's, so this errs high.
  const double correlation = lag_one_correlation(plain.residuals());
  const double memory = correlation + (1 + 2 * std::max(correlation, 0.0)) / std::sqrt(count);
  const Whitener whiten(means.times, std::clamp(memory, 0.0, 0.999));

  Regression smooth = fit_unbroken(means, model, whiten);
  const Regression broken = with_break(smooth, means, model, whiten);
  // The floor is for values without noise, whose residuals are rounding.
  const double variance = noise_variance(broken.residuals(), means.before) +
                          1e-12 * dot(means.values, means.values) / count + 1e-24;
  const auto gain_over = [&](const Regression& other) {
    const double gain = (other.squares() - broken.squares()) / variance;
    return gain > 0 ? (count - 4) * std::log1p(gain / count) : gain;
  };
  BreakEvidence evidence{gain_over(smooth), HUGE_VAL};
  const int parameters = model == Break::step ? 1 : model == Break::step_and_bend ? 3 : 2;
  const double middle = (means.times.front() + means.times.back()) / 2;
  Column power(means.times.size(), 1);
  for (int degree = 1; degree <= smooth_degree; ++degree) {
    for (std::size_t i = 0; i < power.size(); ++i) power[i] *= means.times[i] - middle;
    if (degree > 1 || model == Break::step) smooth.add(whiten(power));
    evidence.over_smooth = std::min(evidence.over_smooth,
                                    gain_over(smooth) + price_of_parameter * (degree - parameters));
  }
  return evidence;
}

}  // namespace kalta::regimes
