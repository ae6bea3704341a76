#include "kalta/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/values.hpp"
#include "kalta/error.hpp"
#include "mining/variogram.hpp"

namespace kalta {
namespace {

constexpr std::int64_t fewest_values = 8;
constexpr std::size_t most_values = std::size_t{1} << 20;
constexpr std::int64_t fewest_cycles = 4;
constexpr std::int64_t shortest_periodic_window = 12;
// A shorter period wins if its dip has this share of the deepest dip's depth. A second harmonic as
// strong as the fundamental reaches 0.36.
constexpr double nearly_as_deep = 0.4;
// Once aligned, the beats of the UCR archive's ECGs have depths over 0.8, and the lag between two
// waves of a beat under half of that.
constexpr double cycles_alike = 0.7;
constexpr double nearly_as_alike = 0.75;
constexpr std::int64_t most_waves_in_cycle = 8;

// Rare extremes would outweigh everything else.
void clip(std::vector<double>& values) {
  const double low = detail::quantile(values, 0.005);
  const double high = detail::quantile(values, 0.995);
  if (low == high) return;
  for (double& value : values) value = std::clamp(value, low, high);
}

void spread_over_unit_range(std::vector<double>& values) {
  const double low = detail::quantile(values, 0);
  const double range = detail::quantile(values, 1) - low;
  for (double& value : values) value = (value - low) / (range > 0 ? range : 1);
}

void remove_trend(std::vector<double>& values) {
  double count = 0;
  double mean_position = 0;
  double mean = 0;
  double variance = 0;
  double covariance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const double offset = i - mean_position;
    mean_position += offset / ++count;
    mean += (values[i] - mean) / count;
    variance += offset * (i - mean_position);
    covariance += offset * (values[i] - mean);
  }
  const double slope = variance > 0 ? covariance / variance : 0;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= mean + slope * (i - mean_position);
}

// Subtracts from each value the mean of those within `reach` of it.
std::vector<double> without_drift(const std::vector<double>& values, std::int64_t reach) {
  std::vector<double> rest(values.size());
  double sum = 0;
  double count = 0;
  const auto weigh = [&](std::int64_t i, double weight) {
    if (i < 0 || i >= std::ssize(values) || std::isnan(values[i])) return;
    sum += weight * values[i];
    count += weight;
  };
  for (std::int64_t i = -reach; i < std::ssize(values); ++i) {
    weigh(i + reach, 1);
    weigh(i - reach - 1, -1);
    if (i >= 0) rest[i] = values[i] - sum / count;
  }
  return rest;
}

/// A lag at which the series differs from itself less than at the lags around it.
struct Dip {
  std::int64_t lag;
  /// The share by which it lies below the lower of its two shoulders.
  double depth;
  /// The same if each cycle may choose its own lag.
  double aligned_depth;
};

// The share of the squared difference at `lag` that is left if each cycle may be a sixth longer or
// shorter. A sample of the cycles, and of the values in each, is enough.
double left_after_alignment(std::span<const double> values, std::int64_t lag) {
  const std::int64_t stride = lag / 128 + 1;
  const std::int64_t slack = lag / 6 / stride * stride;
  const std::int64_t room = std::ssize(values) - 2 * lag - slack;
  const std::int64_t cycles = std::min<std::int64_t>(room / lag + 1, 64);
  const auto difference = [&](std::int64_t start, std::int64_t shift) {
    double sum = 0;
    double pairs = 0;
    for (std::int64_t i = start; i < start + lag; i += stride) {
      const double step = values[i + shift] - values[i];
      if (std::isnan(step)) continue;
      sum += step * step;
      ++pairs;
    }
    return 2 * pairs * stride > lag ? sum / pairs : HUGE_VAL;
  };
  double rigid = 0;
  double aligned = 0;
  for (std::int64_t cycle = 0; cycle < cycles; ++cycle) {
    const std::int64_t start = room * cycle / cycles;
    double least = difference(start, lag);
    if (std::isinf(least)) continue;
    rigid += least;
    for (std::int64_t shift = lag - slack; shift <= lag + slack; shift += stride) {
      least = std::min(least, difference(start, shift));
    }
    aligned += least;
  }
  return rigid > 0 ? aligned / rigid : 1;
}

bool is_lowest_nearby(std::span<const double> differences, std::int64_t lag) {
  for (std::int64_t step = 1; step <= std::max<std::int64_t>(lag / 4, 1); ++step) {
    if (differences[lag - step] <= differences[lag] || differences[lag + step] < differences[lag]) {
      return false;
    }
  }
  return !std::isnan(differences[lag]);
}

// The depth that chance alone seldom reaches. Bartlett's formula gives the error of each lag from
// the correlations up to their first zero. A dip and its shoulders are then the lowest and the
// highest of about lag / memory independent errors.
double chance_depth(std::span<const double> differences, std::int64_t lag, std::int64_t count) {
  double sum = 0;
  for (std::int64_t i = 1; i <= lag; ++i) sum += std::isnan(differences[i]) ? 0 : differences[i];
  const double level = sum / detail::count_finite(differences.subspan(1, lag));
  double memory = 1;
  for (std::int64_t i = 1; i < lag && differences[i] < level; ++i) {
    memory += 2 * std::pow(1 - differences[i] / level, 2);
  }
  const double range = 2 * std::sqrt(2 * std::log(std::max(lag / memory, 3.0)));
  return std::clamp((1.1 * range + 0.3) * std::sqrt(memory / count), 0.07, 0.8);
}

bool recurs(std::span<const Dip> dips, Dip first) {
  return std::any_of(dips.begin(), dips.end(), [&](Dip dip) {
    return std::abs(dip.lag - 2 * first.lag) <= first.lag / 8 + 1 &&
           dip.depth >= nearly_as_deep * first.depth;
  });
}

// A rate that wanders smears the dip of a period, but not that of the lag between two waves within
// a cycle, such as the R and T of a heartbeat. The first of `dips` is such a lag if longer cycles
// are far more alike, and it is shallow beside them or has no dip at its double.
Dip whole_cycle(std::span<const Dip> dips) {
  const Dip first = dips.front();
  double best = 0;
  for (const Dip dip : dips) {
    if (dip.lag <= most_waves_in_cycle * first.lag) best = std::max(best, dip.aligned_depth);
  }
  if (best < cycles_alike || (first.depth >= nearly_as_deep * best && recurs(dips, first))) {
    return first;
  }
  return *std::find_if(dips.begin(), dips.end(),
                       [&](Dip dip) { return dip.aligned_depth >= nearly_as_alike * best; });
}

std::int64_t fundamental(const std::vector<Dip>& dips) {
  const Dip deepest =
      *std::max_element(dips.begin(), dips.end(), [](Dip a, Dip b) { return a.depth < b.depth; });
  const auto first = std::find_if(dips.begin(), dips.end(), [&](Dip dip) {
    return dip.depth >= nearly_as_deep * deepest.depth;
  });
  const std::int64_t lag = whole_cycle({first, dips.end()}).lag;
  // Drift pulls every dip to a slightly shorter lag, which matters less in a multiple of the
  // period.
  const double multiple = std::max(std::round(static_cast<double>(deepest.lag) / lag), 1.0);
  const double refined = deepest.lag / multiple;
  return std::abs(refined - lag) <= lag / 16.0 ? std::llround(refined) : lag;
}

std::optional<std::int64_t> find_period(std::span<const double> values,
                                        std::span<const double> differences, std::int64_t shortest,
                                        std::int64_t longest, std::int64_t count) {
  const auto highest = [&](std::int64_t first, std::int64_t last) {
    return detail::quantile(differences.subspan(first, last - first + 1), 1);
  };
  std::vector<Dip> dips;
  for (std::int64_t lag = shortest; lag <= longest; ++lag) {
    if (!is_lowest_nearby(differences, lag)) continue;
    const double shoulder = std::min(highest(lag / 2, lag), highest(lag, lag + lag / 2));
    // Below this, as after detrending a straight line, there is only rounding.
    if (shoulder < 1e-9) continue;
    const double depth = 1 - differences[lag] / shoulder;
    if (depth < chance_depth(differences, lag, count)) continue;
    dips.push_back({lag, depth, 1 - (1 - depth) * left_after_alignment(values, lag)});
  }
  return dips.empty() ? std::nullopt : std::optional(fundamental(dips));
}

// A dip's far shoulder lies up to half its lag beyond it.
std::int64_t lags_for(std::int64_t longest) { return longest + longest / 2 + 2; }

// The first lag at which the autocorrelation is down to 1/e.
std::int64_t memory_of(std::span<const double> differences) {
  const double forgotten = (1 - std::exp(-1)) * detail::quantile(differences, 0.5);
  return std::find_if(differences.begin(), differences.end(),
                      [&](double difference) { return difference >= forgotten; }) -
         differences.begin();
}

}  // namespace

WindowChoice choose_window(SeriesView series) {
  std::vector<double> values = detail::ScaledValues(series).values;
  const std::int64_t finite = detail::count_finite(values);
  if (finite < fewest_values) {
    throw InvalidArgument(
        fmt::format("choose_window: the series has {} finite values; it needs at least {}", finite,
                    fewest_values));
  }
  values.erase(values.begin(), std::find_if(values.begin(), values.end(),
                                            [](double value) { return !std::isnan(value); }));
  values.resize(std::min(values.size(), most_values));
  clip(values);
  spread_over_unit_range(values);
  remove_trend(values);
  clip(values);

  const std::int64_t count = detail::count_finite(values);
  const std::int64_t longest = count / fewest_cycles;
  const std::vector<double> differences = mining::variogram(values, lags_for(longest));
  const std::int64_t memory = std::clamp<std::int64_t>(memory_of(differences), 32, 256);
  auto period = find_period(values, differences, 2, longest, count);
  if (!period) {
    // A wandering baseline can hide a rhythm that is faster than itself, such as a heartbeat. The
    // lags within the width of the filter show only the filter.
    const std::int64_t reach = memory / 8;
    const std::int64_t slowest = std::min(2 * memory, longest);
    values = without_drift(values, reach);
    period = find_period(values, mining::variogram(values, lags_for(slowest)), 3 * reach, slowest,
                         count);
  }
  if (!period) return {.window = std::max<std::int64_t>(std::min(memory, finite / 10), 3)};

  std::int64_t window = *period;
  while (window < 3 || (window < shortest_periodic_window && window + *period <= longest)) {
    window += *period;
  }
  return {window, period};
}

}  // namespace kalta
