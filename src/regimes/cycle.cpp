#include "regimes/cycle.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "mining/values.hpp"
#include "regimes/search.hpp"

namespace kalta::regimes {
namespace {

constexpr std::int64_t donors = 6;

// The lags of 0 to `count` cycles. A period is seldom a whole number of samples, so each lag may be
// a sample off the one before plus a cycle.
std::vector<std::int64_t> cycle_lags(std::span<const double> values, std::int64_t cycle,
                                     std::int64_t count) {
  std::vector<std::int64_t> lags{0};
  while (std::ssize(lags) <= count) {
    const std::int64_t nominal = lags.back() + cycle;
    std::int64_t best = nominal;
    double least = 0.97 * lag_distance(values, nominal);
    for (const std::int64_t lag : {nominal - 1, nominal + 1}) {
      const double distance = lag_distance(values, lag);
      if (cycle < 3 || distance >= least) continue;
      least = distance;
      best = lag;
    }
    lags.push_back(best);
  }
  return lags;
}

double median_of_few(std::span<double> values) {
  // Exchanges without branches: the order of noise cannot be predicted.
  for (std::size_t i = 1; i < values.size(); ++i) {
    for (std::size_t j = i; j > 0; --j) {
      const double low = std::min(values[j - 1], values[j]);
      values[j] = std::max(values[j - 1], values[j]);
      values[j - 1] = low;
    }
  }
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace

double lag_distance(std::span<const double> values, std::int64_t lag) {
  const std::int64_t pairs = std::ssize(values) - lag;
  const std::int64_t count = std::min<std::int64_t>(pairs, 4096);
  double sum = 0;
  double finite = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    // A step by a large prime visits every phase.
    const std::int64_t at = count == pairs ? i : i * 2'654'435'761 % pairs;
    const double distance = std::abs(values[at + lag] - values[at]);
    if (std::isnan(distance)) continue;
    sum += distance;
    ++finite;
  }
  return finite > 0 ? sum / finite : HUGE_VAL;
}

std::int64_t full_cycle(std::span<const double> values, std::int64_t period) {
  std::int64_t best = period;
  double least = lag_distance(values, period);
  for (std::int64_t lag = 2 * period; lag <= 8 * period && 3 * lag <= std::ssize(values);
       lag += period) {
    const double distance = lag_distance(values, lag);
    if (distance >= 0.85 * least) continue;
    least = distance;
    best = lag;
  }
  return best;
}

bool is_week(std::span<const double> values, std::int64_t cycle) {
  if (cycle < 14 || cycle % 7 != 0) return false;
  return lag_distance(values, cycle / 7) < 0.7 * lag_distance(values, cycle / 14);
}

std::vector<double> swings(std::span<const double> values, std::int64_t length) {
  const std::int64_t size = std::ssize(values);
  std::vector<double> result(size);
  double sum = 0;
  double count = 0;
  const auto weigh = [&](std::int64_t i, double weight) {
    if (i < 0 || std::isnan(values[i])) return;
    sum += weight * values[i];
    count += weight;
  };
  for (std::int64_t i = 0, end = 0; i < size; ++i) {
    for (; end < std::min(std::max(i + length / 2 + 1, length), size); ++end) {
      weigh(end, 1);
      weigh(end - length, -1);
    }
    result[i] = values[i] - sum / count;
  }
  return result;
}

double cycle_size(std::span<const double> values, std::int64_t period) {
  std::vector<double> sizes = swings(values, period);
  for (double& size : sizes) size = std::abs(size);
  const double most = mining::quantile(sizes, 0.9);
  double sum = 0;
  for (const double size : sizes) sum += std::isnan(size) ? 0 : std::min(size, most);
  return sum / mining::count_finite(sizes);
}

std::vector<double> without_cycle(std::span<const double> values, std::int64_t cycle,
                                  const Execution& execution) {
  const std::int64_t size = std::ssize(values);
  const std::vector<std::int64_t> lags = cycle_lags(values, cycle, donors);
  const std::vector<double> swing = swings(values, lags[1]);
  std::vector<double> rest(size);
  for (std::int64_t i = 0; i < size; ++i) {
    if (i % 65'536 == 0) check_stop(execution);
    std::array<double, donors + 1> alike;
    std::size_t count = 0;
    for (std::int64_t away = 1; away <= donors && count < donors; ++away) {
      for (const std::int64_t j : {i - lags[away], i + lags[away]}) {
        if (j >= 0 && j < size && !std::isnan(swing[j])) alike[count++] = swing[j];
      }
    }
    rest[i] = count > 0 ? values[i] - median_of_few({alike.data(), count}) : NAN;
  }
  return rest;
}

}  // namespace kalta::regimes
