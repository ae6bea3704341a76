#include "detect/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numbers.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t highest_order = 32;
constexpr std::int64_t rows_in_a_fit = 1024;

// Burg's method on separate stretches, each one sample longer than the highest order. It gives a
// stable predictor that serves in both directions. The order is the best by Schwarz's criterion for
// `count` samples, since needless weights would spread an event over the samples around it.
std::vector<double> fit_burg(std::vector<double> forward, std::int64_t order, double count,
                             double& variance) {
  std::vector<double> backward = forward;
  const std::int64_t rows = std::ssize(forward) / (order + 1);
  const auto for_each_pair = [&](std::int64_t lag, auto visit) {
    for (std::int64_t first = 0; first < rows * (order + 1); first += order + 1) {
      for (std::int64_t i = first + lag; i <= first + order; ++i)
        visit(forward[i], backward[i - lag]);
    }
  };
  const double whole =
      std::inner_product(forward.begin(), forward.end(), forward.begin(), 0.0) / forward.size();
  double left = variance = whole;
  std::vector<double> weights;
  std::vector<double> best;
  for (std::int64_t k = 1; k <= order && left > 1e-9 * whole; ++k) {
    double cross = 0;
    double power = 0;
    for_each_pair(k, [&](double ahead, double behind) {
      cross += ahead * behind;
      power += square(ahead) + square(behind);
    });
    const double reflection = power > 0 ? 2 * cross / power : 0;
    for_each_pair(k, [&](double& ahead, double& behind) {
      std::tie(ahead, behind) = std::pair(ahead - reflection * behind, behind - reflection * ahead);
    });
    const std::vector<double> earlier = weights;
    for (std::int64_t i = 0; i + 1 < k; ++i) weights[i] -= reflection * earlier[k - 2 - i];
    weights.push_back(reflection);
    left *= 1 - square(reflection);
    if (left * std::pow(count, (k - std::ssize(best)) / count) < variance)
      std::tie(best, variance) = std::pair(weights, left);
  }
  return best;
}

// What is left of each value after its prediction from the side that `direction` comes from.
std::vector<float> rest_of(std::span<const float> values, std::span<const double> weights,
                           std::int64_t direction) {
  // A wild value must not spoil the predictions around it.
  const std::vector<float> tame = without_extremes(std::vector(values.begin(), values.end()));
  constexpr std::int64_t piece = 2048;
  const std::int64_t order = std::ssize(weights);
  const std::int64_t first = direction > 0 ? order : 0;
  const std::int64_t end = first + std::ssize(values) - order;
  std::vector<float> rest(values.size(), NAN);
  std::vector<double> sums;
  for (std::int64_t start = first; start < end; start += piece) {
    sums.assign(values.begin() + start, values.begin() + std::min(start + piece, end));
    for (std::int64_t k = 1; k <= order; ++k) {
      const float* others = &tame[start - direction * k];
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] -= weights[k - 1] * others[i];
    }
    std::ranges::copy(sums, rest.begin() + start);
  }
  return rest;
}

// For each position, how many gaps come before it.
std::vector<std::int32_t> gaps_before(std::span<const float> values) {
  std::vector<std::int32_t> counts(values.size() + 1);
  for (std::size_t i = 0; i < values.size(); ++i) counts[i + 1] = counts[i] + std::isnan(values[i]);
  return counts;
}

}  // namespace

Predictor::Predictor(std::span<const float> values) {
  const std::int64_t order = std::clamp<std::int64_t>(std::ssize(values) / 64, 1, highest_order);
  std::vector<float> bridged(values.begin(), values.end());
  bridge_gaps(bridged, 2);
  Sample sample(values);
  const double low = sample.quantile(0.02);
  const double high = sample.quantile(0.98);
  const auto is_tame = [&](double value) {
    return value >= 3 * low - 2 * high && value <= 3 * high - 2 * low;
  };
  std::vector<double> stretches;
  for_some(std::ssize(values) - order, std::max(rows_in_a_fit, 32 * rows_in_a_fit / (order + 1)),
           [&](std::int64_t start) {
             const auto stretch = std::span(bridged).subspan(start, order + 1);
             if (std::ranges::all_of(stretch, is_tame))
               stretches.insert(stretches.end(), stretch.begin(), stretch.end());
           });
  const std::int64_t rows = std::ssize(stretches) / (order + 1);
  if (rows >= 8 * order)
    weights_ =
        fit_burg(std::move(stretches), order, std::min(2 * rows, std::ssize(values)), variance_);
}

Predictor::Errors Predictor::errors(std::span<const float> values) const {
  const std::int64_t size = std::ssize(values);
  const std::int64_t order = std::ssize(weights_);
  std::vector<float> bridged(values.begin(), values.end());
  bridge_gaps(bridged, 2);
  const std::vector<std::int32_t> gaps = gaps_before(values);
  // A bridged gap spoils a prediction too, unless gaps are so common that it is usual.
  const auto allowed = static_cast<std::int32_t>(2.0 * order * gaps.back() / size);
  const auto errors_towards = [&](std::int64_t direction) {
    std::vector<float> found = rest_of(bridged, weights_, direction);
    for (std::int64_t i = 0; i < size; ++i) {
      if (std::isnan(found[i])) continue;
      const std::int64_t first = direction > 0 ? i - order : i;
      const bool is_clear = gaps[first + order + 1] - gaps[first] <= allowed &&
                            !std::isnan(values[i]) &&
                            (order == 0 || !std::isnan(values[i - direction]));
      if (!is_clear) found[i] = NAN;
    }
    return found;
  };
  Errors found{errors_towards(1), errors_towards(-1)};
  // The best estimate of a spike is the forward errors, filtered backwards.
  const std::vector<float> twice = rest_of(found.forward, weights_, -1);
  const double gain = std::inner_product(weights_.begin(), weights_.end(), weights_.begin(), 1.0);
  const double ordinary = 3 * std::sqrt(variance_ / gain);
  found.between.resize(size);
  for (std::int64_t i = 0; i < size; ++i) {
    float& forward = found.forward[i];
    float& backward = found.backward[i];
    // A spike spoils the predictions on one side of it only.
    const double smaller = std::fmin(std::abs(forward), std::abs(backward));
    if (std::isnan(forward)) forward = backward;
    if (std::isnan(backward)) backward = forward;
    found.between[i] =
        std::isnan(twice[i])
            ? std::copysign(smaller / std::sqrt(gain), forward)
            : std::copysign(std::min(std::abs(twice[i]) / gain, std::max(2 * smaller, ordinary)),
                            twice[i]);
  }
  return found;
}

}  // namespace kalta::detect
