#include "detect/season.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/numbers.hpp"
#include "detect/level.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t samples_in_a_fit = 2048;

// The place of the least cost within `radius` of `centre`, from coarse steps down to `finest`.
template <class Cost>
double least_near(double centre, double radius, double finest, Cost cost) {
  for (double step = radius / 8;; step /= 4) {
    step = std::max(std::floor(step / finest), 1.0) * finest;
    double best = centre;
    double least = cost(centre);
    for (int i = -8; i <= 8; ++i) {
      const double own = i == 0 || std::abs(i * step) > radius ? NAN : cost(centre + i * step);
      if (own < least) std::tie(best, least) = std::pair(centre + i * step, own);
    }
    if (step <= finest) return best;
    centre = best;
    radius = step;
  }
}

// A week has a near fit at each of its days, so the first pass is a fine one.
template <class Cost>
double best_offset(double period, double finest, Cost cost) {
  constexpr int trials = 84;
  const double step = std::ceil(period / trials / finest) * finest;
  double best = 0;
  double least = infinity;
  for (double offset = 0; offset < period; offset += step) {
    const double own = cost(offset);
    if (own < least) std::tie(best, least) = std::pair(offset, own);
  }
  return least_near(best, step, finest, cost);
}

std::vector<float> moving_average(const std::vector<float>& values, std::int64_t width) {
  if (width == 1) return values;
  std::vector<double> sums(values.size() + 1);
  std::inclusive_scan(values.begin(), values.end(), sums.begin() + 1, std::plus(), 0.0);
  std::vector<float> means(values.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const std::int64_t reach = std::min({width / 2, i, std::ssize(values) - 1 - i});
    means[i] = (sums[i + reach + 1] - sums[i - reach]) / (2.0 * reach + 1);
  }
  return means;
}

/// The middle of two or more values.
class Middle {
 public:
  explicit Middle(std::span<double> values) : is_even_(values.size() % 2 == 0) {
    auto place = values.begin() + (std::ssize(values) - 2) / 2;
    std::ranges::nth_element(values, place);
    for (double& rising : rising_) {
      rising = *place;
      if (++place == values.end()) break;
      std::iter_swap(place, std::min_element(place, values.end()));
    }
  }

  [[nodiscard]] double median() const {
    return is_even_ ? std::midpoint(rising_[0], rising_[1]) : rising_[1];
  }

  /// The median of the others, given one of the values.
  [[nodiscard]] double median_without(double value) const {
    const auto at = [&](int i) { return rising_[rising_[i] < value ? i : i + 1]; };
    return (at(0) + at(is_even_ ? 0 : 1)) / 2;
  }

 private:
  bool is_even_;
  std::array<double, 3> rising_{};
};

}  // namespace

std::vector<double> levelled(const Series& series, double period) {
  const auto block = std::llround(period * std::ceil(series.size() / period / 100));
  std::vector<double> values = without_extremes(series.values);
  std::vector<double> means(std::max<std::int64_t>(series.size() / block, 1));
  for (std::int64_t i = 0; i < std::ssize(means); ++i) {
    double count = 0;
    for (std::int64_t j = i * block; j < std::min<std::int64_t>((i + 1) * block, series.size());
         ++j) {
      if (std::isnan(values[j])) continue;
      means[i] += values[j];
      ++count;
    }
    means[i] /= count;
  }
  const std::vector<float> line = through_blocks(std::move(means), block, series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) values[i] = series.values[i] - line[i];
  return values;
}

double refine_period(const Series& series, double rough) {
  const std::vector<double> values = without_extremes(levelled(series, rough));
  const auto difference = [&](double lag) {
    const auto whole = static_cast<std::int64_t>(lag);
    double sum = 0;
    double count = 0;
    for_some(series.size() - whole, 2 * samples_in_a_fit, [&](std::int64_t i) {
      const double each = square(values[i + whole] - values[i]);
      if (std::isnan(each)) return;
      sum += each;
      ++count;
    });
    return sum / count;
  };
  double period = rough;
  const double most_cycles = std::floor(0.6 * series.size() / rough);
  for (double cycles = 1;; cycles = std::min(2 * cycles, most_cycles)) {
    const double lag =
        least_near(std::round(cycles * period), std::max(rough / 8, 1.0), 1, difference);
    const double before = difference(std::max(lag - 1, 0.0));
    const double after = difference(lag + 1);
    const double fraction = (before - after) / (before + after - 2 * difference(lag)) / 2;
    period = std::max((lag + (std::abs(fraction) <= 0.5 ? fraction : 0)) / cycles, 2.0);
    if (cycles >= most_cycles || (cycles + 1) * period > series.size()) break;
  }
  return period;
}

Season::Season(const Series& series, Timing timing) : timing_(std::move(timing)) {
  // Samples fall between each other's phases unless the period is whole.
  const double cycles = series.size() / timing_.period;
  const bool is_whole = timing_.period == std::round(timing_.period);
  medians_.assign(
      std::llround(timing_.period * (is_whole ? 1 : std::clamp(cycles / 12, 1.0, 16.0))), NAN);

  std::vector<double> values = levelled(series, timing_.period);
  std::vector<std::int64_t> bins(series.size());
  std::vector<std::vector<double>> members(medians_.size());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    bins[i] = bin(series, timing_, i);
    if (!std::isnan(values[i])) members[bins[i]].push_back(values[i]);
  }
  std::vector<std::optional<Middle>> middles(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].size() >= 2) medians_[i] = middles[i].emplace(members[i]).median();
  }
  bridge_gaps(medians_, std::ssize(medians_));
  if (std::isnan(medians_.front())) std::ranges::fill(medians_, 0);
  held_out_.resize(series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    const std::optional<Middle>& middle = middles[bins[i]];
    held_out_[i] =
        middle && !std::isnan(values[i]) ? middle->median_without(values[i]) : medians_[bins[i]];
    values[i] -= held_out_[i];
  }
  deviation_ = Sample(values).deviation(0.5);
}

std::int64_t Season::bin(const Series& series, const Timing& timing, std::int64_t sample) const {
  double slot = series.clock->slot(sample) + timing.offset;
  for (const ClockShift& shift : timing.shifts) slot += sample >= shift.sample ? shift.slots : 0;
  const double cycles = slot / timing.period;
  const auto nearest =
      static_cast<std::int64_t>(std::rint((cycles - std::floor(cycles)) * medians_.size()));
  return nearest == std::ssize(medians_) ? 0 : nearest;
}

std::vector<float> Season::along(const Series& series, const Timing& timing) const {
  std::vector<float> cycle(series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) cycle[i] = medians_[bin(series, timing, i)];
  return moving_average(cycle, smoothing_);
}

void Season::smooth(std::int64_t width) {
  held_out_ = moving_average(held_out_, width);
  smoothing_ = width;
}

// The variance of what the cycle leaves of up to `most` samples of the run.
double Season::misfit(const Series& series, std::span<const double> levelled, const Timing& timing,
                      Run run, std::int64_t most) const {
  double sum = 0;
  double squares = 0;
  double count = 0;
  for_some(run.length, most, [&](std::int64_t i) {
    const double rest = levelled[run.start + i] - medians_[bin(series, timing, run.start + i)];
    if (std::isnan(rest)) return;
    sum += rest;
    squares += rest * rest;
    ++count;
  });
  return squares / count - square(sum / count);
}

std::optional<Timing> Season::timing_of(const Series& other) const {
  Timing timing{.period = timing_.period, .is_calendar = timing_.is_calendar};
  const std::vector<double> values = without_extremes(other.values);
  const std::vector<double> level =
      other.size() < 2 * timing.period ? values : without_extremes(levelled(other, timing.period));
  const auto misfit_at = [&](double offset) {
    Timing moved = timing;
    moved.offset = offset;
    return misfit(other, level, moved, {0, other.size()}, samples_in_a_fit);
  };
  if (timing.is_calendar) {
    // The clocks may also have been changed between the two series.
    timing.shifts = find_clock_shifts(other);
    const double hour = other.clock->slots_a_day / 24;
    double least = misfit_at(0) / 2;
    for (const double offset : {hour, -hour}) {
      const double own = hour >= 1 && other.size() >= 24 * hour ? misfit_at(offset) : NAN;
      if (own < least) std::tie(timing.offset, least) = std::pair(offset, own);
    }
    return timing;
  }

  if (other.size() >= 4 * timing.period && timing.period != std::round(timing.period)) {
    const double own = refine_period(other, timing.period);
    if (std::abs(own / timing.period - 1) < 0.01) timing.period = own;
  }
  timing.offset = best_offset(timing.period, timing.period / medians_.size(), misfit_at);
  // A process that kept time in the baseline by luck, as a resting heart may, fits badly
  // throughout.
  std::vector<double> rest = level;
  for (std::int64_t i = 0; i < other.size(); ++i) rest[i] -= medians_[bin(other, timing, i)];
  const bool fits = Sample(rest).deviation(0.5) < 1.5 * deviation_ + 1e-3;
  return fits && is_kept_by(other, timing) ? std::optional(timing) : std::nullopt;
}

bool Season::is_kept_by(const Series& series, const Timing& timing) const {
  const std::vector<double> values = without_extremes(series.values);
  const std::int64_t part = std::llround(std::max({timing.period, 32.0, series.size() / 100.0}));
  // One or two odd cycles are a fault. Three in a row that fit elsewhere have slipped.
  std::int64_t astray = 0;
  for (std::int64_t start = 0; start + part <= series.size() && astray < 3; start += part) {
    Timing moved = timing;
    const auto misfit_at = [&](double offset) {
      moved.offset = timing.offset + offset;
      return misfit(series, values, moved, {start, part}, 64);
    };
    const double gain = misfit_at(0) / (misfit_at(best_offset(timing.period, 1, misfit_at)) + 1e-6);
    astray = gain > 3 ? astray + 1 : 0;
  }
  return astray < 3;
}

}  // namespace kalta::detect
