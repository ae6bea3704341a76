#include "regimes/cycle.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/values.hpp"
#include "regimes/search.hpp"

namespace kalta::regimes {
namespace {

constexpr std::int64_t donors = 6;
constexpr int most_pooled = 64;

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

// The length of a cycle to a small part of a sample, from ever more cycles.
double exact_length(std::span<const double> values, std::int64_t cycle) {
  double length = cycle;
  for (int count = 1; count <= most_pooled && 2 * count * length < values.size(); count *= 2) {
    const std::int64_t nominal = std::llround(count * length);
    const auto is_better = [&](std::int64_t a, std::int64_t b) {
      return lag_distance(values, a) < lag_distance(values, b);
    };
    const std::int64_t lag = std::min({nominal, nominal - 1, nominal + 1}, is_better);
    length = static_cast<double>(lag) / count;
  }
  return length;
}

// The mean of `count` cycles from `start` on, less its own level. NaN at a phase that has no value.
std::vector<double> mean_cycle(std::span<const double> values, double start, double length,
                               int count) {
  // A few hundred phases tell as much as all.
  const std::int64_t stride = std::llround(length) / 256 + 1;
  std::vector<double> means(std::llround(length) / stride);
  double level = 0;
  for (std::int64_t phase = 0; phase < std::ssize(means); ++phase) {
    double present = 0;
    for (int i = 0; i < count; ++i) {
      const double place = start + i * length + phase * stride;
      const auto left = static_cast<std::int64_t>(place);
      const double value = values[left] + (values[left + 1] - values[left]) * (place - left);
      if (std::isnan(value)) continue;
      means[phase] += value;
      ++present;
    }
    means[phase] = present > 0 ? means[phase] / present : NAN;
    if (present > 0) level += means[phase];
  }
  level /= detail::count_finite(means);
  for (double& mean : means) mean -= level;
  return means;
}

// Sums of squares of the moves between six mean cycles in a row, three on each side of a place.
struct Moves {
  double across = 0;
  /// The mean of the other four.
  double beside = 0;
  /// Of the move across, less the mean of its two neighbors.
  double unexpected = 0;
};

Moves moves_around(std::span<const double> values, std::int64_t at, double length, int count) {
  std::array<std::vector<double>, 6> means;
  for (int i = 0; i < 6; ++i) {
    means[i] = mean_cycle(values, at + (i - 3) * count * length, length, count);
  }
  Moves moves;
  for (std::size_t phase = 0; phase < means[0].size(); ++phase) {
    const auto move = [&](int i) { return means[i + 3][phase] - means[i + 2][phase]; };
    double beside = 0;
    for (const int i : {-2, -1, 1, 2}) beside += move(i) * move(i) / 4;
    if (std::isnan(beside)) continue;
    moves.across += move(0) * move(0);
    moves.beside += beside;
    moves.unexpected += std::pow(move(0) - (move(-1) + move(1)) / 2, 2);
  }
  return moves;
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
  const double most = detail::quantile(sizes, 0.9);
  double sum = 0;
  for (const double size : sizes) sum += std::isnan(size) ? 0 : std::min(size, most);
  return sum / detail::count_finite(sizes);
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

bool is_gradual(std::span<const double> values, std::int64_t cycle, std::int64_t at) {
  // Fewer phases could line up by chance.
  constexpr std::int64_t fewest_phases = 16;
  if (cycle == 0) return false;
  const double length = exact_length(values, ((fewest_phases - 1) / cycle + 1) * cycle);
  const std::int64_t room = std::min(at, std::ssize(values) - at - 2);
  bool drifts = false;
  // Few cycles show a fast drift. Many show a slow one under noise, and whether it comes to rest.
  for (int count = 1; count <= most_pooled && 3 * count * length <= room;
       count += (count + 1) / 2) {
    const Moves moves = moves_around(values, at, length, count);
    // A season that follows a sine reaches 4.6 at most.
    if (moves.across > 5 * moves.beside) return false;
    // The ratio is 2.5 for noise and 1 for a step.
    drifts = drifts || moves.unexpected < 0.75 * moves.across;
  }
  return drifts;
}

bool is_end_effect(std::span<const double> values, std::int64_t cycle, std::int64_t at) {
  const std::int64_t room = std::min(at, std::ssize(values) - at);
  if (room >= (donors / 2 + 1) * cycle) return false;
  // Between neighboring cycles, a drift adds as much near an end as anywhere else.
  const auto noise = [&](std::int64_t first) {
    std::vector<double> moves;
    for (std::int64_t i = first + 1; i < first + room; ++i) {
      moves.push_back(values[i] - values[i - 1]);
    }
    return lag_distance(moves, cycle);
  };
  const double before = noise(at - room);
  const double after = noise(at);
  // Less than a change of spread must reach, since so few cycles measure it loosely.
  return std::max(before, after) < 1.25 * std::min(before, after);
}

}  // namespace kalta::regimes
