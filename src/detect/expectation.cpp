#include "detect/expectation.hpp"

#include <algorithm>
#include <cmath>

#include "detect/level.hpp"
#include "detect/robust.hpp"
#include "detect/season_choice.hpp"

namespace kalta::detect {
namespace {

// A hundredth of the series, in whole periods if they are short. The drift must be quick enough to
// follow the seasons of a year.
std::int64_t block_for(const Series& series, std::span<const std::int64_t> periods) {
  double block = series.size() / 100.0;
  if (series.clock->slots_a_day > 0) block = std::min(block, 4 * series.clock->slots_a_day);
  block = std::max(block, std::min(8.0, series.size() / 4.0));
  // Nor may it follow the cycle itself.
  if (!periods.empty())
    block = std::max(block, std::min(periods.front() / 3.0, series.size() / 24.0));
  if (!periods.empty() && periods.front() <= 3 * block)
    block = periods.front() * std::ceil(block / periods.front());
  return std::max<std::int64_t>(std::llround(block), 1);
}

Expectation with_level(const Series& series, std::vector<float> season, const Timing& timing,
                       std::int64_t block, Steps steps, std::optional<double> home) {
  Level level = follow_level(without_season(series, season), block, steps, home);
  return {.drift = std::move(level.drift),
          .season = std::move(season),
          .displacement = std::move(level.displacement),
          .tolerance = std::max(level.usual_change, 0.7 * level.usual_wander),
          .noise = level.usual_change,
          .period = timing.period,
          .clock_shifts = timing.shifts};
}

double residual_deviation(const Series& series, const Expectation& expectation) {
  std::vector<double> rest = series.values;
  for (std::int64_t i = 0; i < series.size(); ++i) {
    rest[i] -=
        expectation.at(i) + (expectation.displacement.empty() ? 0 : expectation.displacement[i]);
  }
  return std::fmax(Sample(rest).deviation(0.98), 0);
}

/// The levels that a baseline has shown.
struct LevelRange {
  double low;
  double high;
  /// The unit of how far beyond them the level may go.
  double reach;

  LevelRange(const Series& baseline, const Expectation& good)
      : low(std::ranges::min(good.drift)), high(std::ranges::max(good.drift)) {
    const double wander = std::max(high - low - 1.5 * good.noise, 0.0);
    // Wander that is lost in the noise is no sign of more to come.
    reach = wander * wander / (wander + 2 * residual_deviation(baseline, good) + 1e-9);
  }
};

// The series may drift as far as the baseline did, and farther the more time has passed. A steady
// baseline thus fixes the level, and one with a trend lets it go on.
void confine_drift(const Series& series, const Series& baseline, const LevelRange& range,
                   std::int64_t block, Expectation& expectation) {
  const bool has_dates = series.clock->slots_a_day > 0 && baseline.clock->slots_a_day > 0;
  const auto baseline_end = static_cast<double>(baseline.clock->slot(baseline.size() - 1));
  // The drift is least sure in the first and the last block.
  const std::int64_t rim = std::min(block, (series.size() - 1) / 2);
  const std::vector<float> drift = expectation.drift;
  expectation.displacement.resize(series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    const double elapsed = has_dates ? std::abs(series.clock->slot(i) - baseline_end) : i;
    const double reach = range.reach * (5 + 2 * elapsed / baseline.size());
    const auto excess = [&](std::int64_t sample) {
      return drift[sample] -
             std::clamp<double>(drift[sample], range.low - reach, range.high + reach);
    };
    const double own = excess(i);
    const double inner = excess(std::clamp(i, rim, series.size() - 1 - rim));
    expectation.displacement[i] += std::abs(inner) < std::abs(own) ? inner : own;
    expectation.drift[i] -= own;
  }
}

}  // namespace

Expectations expect(const Series& series, const Series* baseline) {
  const std::vector<std::int64_t>& periods = series.periods;
  const Series& reference = baseline != nullptr ? *baseline : series;
  const std::int64_t block = block_for(reference, periods);
  // Of two cycles that differ, only a baseline can say which is right.
  std::optional<Season> season =
      choose_season(reference, periods, baseline != nullptr ? 2 : 3, block);
  std::optional<Timing> timing;
  if (season) timing = baseline != nullptr ? season->timing_of(series) : season->timing();
  if (!timing) season.reset();
  const auto expect_series = [&](Steps steps, std::optional<double> home) {
    return with_level(series, season ? season->along(series, *timing) : std::vector<float>(),
                      timing.value_or(Timing()), block, steps, home);
  };
  const auto widen_tolerance = [&](Expectation& own) {
    own.tolerance = std::max(own.tolerance, 0.25 * residual_deviation(reference, own));
  };
  if (baseline == nullptr) {
    Expectation own = expect_series(Steps::faults, {});
    widen_tolerance(own);
    return {.series = std::move(own)};
  }

  const auto expect_baseline = [&](Steps steps) {
    return with_level(*baseline, season ? season->held_out() : std::vector<float>(),
                      season ? season->timing() : Timing(), block, steps, {});
  };
  Expectation good = expect_baseline(Steps::faults);
  const Steps steps = good.displacement.empty() ? Steps::faults : Steps::normal;
  if (steps == Steps::normal) good = expect_baseline(steps);
  const LevelRange range(*baseline, good);
  // A baseline that wanders cannot say which side of a step is the normal one.
  Expectation own =
      expect_series(steps, range.reach < good.tolerance ? std::optional<double>(good.drift.back())
                                                        : std::nullopt);
  confine_drift(series, *baseline, range, block, own);
  widen_tolerance(good);
  own.tolerance = good.tolerance;
  return {std::move(own), std::move(good)};
}

}  // namespace kalta::detect
