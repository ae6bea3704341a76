#include "detect/expectation.hpp"

#include <algorithm>
#include <cmath>

#include "detect/corridor.hpp"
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

// The edge of a square wave or a sawtooth falls between two samples, so it may come at either.
void follow_edges(const Series& series, Expectation& expectation) {
  constexpr double shortest_period = 20;
  constexpr std::size_t habit = 3;
  if (expectation.period < shortest_period || expectation.period > series.size()) return;
  std::vector<float>& season = expectation.season;
  const double least_jump = 0.4 * (std::ranges::max(season) - std::ranges::min(season));
  std::vector<std::pair<std::int64_t, float>> moved;
  const std::int64_t size = series.size();
  const std::int64_t cycle = std::llround(expectation.period);
  for (std::int64_t i = 0; i < size; ++i) {
    const double seen = series.values[i] - expectation.drift[i];
    for (const float neighbor :
         {season[i > 0 ? i - 1 : cycle - 1], season[i + 1 < size ? i + 1 : size - cycle]}) {
      const double jump = std::abs(neighbor - season[i]);
      if (jump > least_jump && std::abs(seen - neighbor) < jump / 4)
        moved.emplace_back(i, neighbor);
    }
  }
  if (moved.size() < habit && expectation.period == std::round(expectation.period)) return;
  for (const auto& [sample, value] : moved) season[sample] = value;
}

Expectation with_level(const Series& series, std::vector<float> season, const Timing& timing,
                       std::int64_t block, Steps steps, std::optional<double> home) {
  Level level = follow_level(without_season(series, season), block, steps, home);
  Expectation expectation{.drift = std::move(level.drift),
                          .season = std::move(season),
                          .displacement = std::move(level.displacement),
                          .tolerance = std::max(level.usual_change, 0.7 * level.usual_wander),
                          .noise = level.usual_change,
                          .period = timing.period,
                          .clock_shifts = timing.shifts};
  if (!expectation.season.empty()) follow_edges(series, expectation);
  return expectation;
}

double residual_deviation(const Series& series, const Expectation& expectation) {
  std::vector<double> rest = series.values;
  for (std::int64_t i = 0; i < series.size(); ++i) {
    rest[i] -=
        expectation.at(i) + (expectation.displacement.empty() ? 0 : expectation.displacement[i]);
  }
  return std::fmax(Sample(rest).deviation(0.98), 0);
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
  const Steps steps = good.displacement.empty() ? Steps::plain_faults : Steps::normal;
  if (steps == Steps::normal) good = expect_baseline(steps);
  const Corridor corridor(*baseline, good, residual_deviation(*baseline, good), block);
  // A baseline that wanders cannot say which side of a step is the normal one.
  Expectation own = expect_series(steps, corridor.reach() < good.tolerance
                                             ? std::optional<double>(good.drift.back())
                                             : std::nullopt);
  corridor.confine(series, own);
  widen_tolerance(good);
  own.tolerance = good.tolerance;
  return {std::move(own), std::move(good)};
}

}  // namespace kalta::detect
