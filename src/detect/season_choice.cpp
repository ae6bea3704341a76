#include "detect/season_choice.hpp"

#include <algorithm>
#include <cmath>

#include "detect/level.hpp"
#include "detect/robust.hpp"
#include "runtime/parallel.hpp"

namespace kalta::detect {
namespace {

// A season must leave no more than this share of the error that is left without it.
constexpr double worthwhile = 0.93;

double mean_error(const Series& series, const std::vector<float>& season, std::int64_t block) {
  std::vector<double> rest = without_season(series, season);
  const Level level = follow_level(rest, block, Steps::normal);
  for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = std::abs(rest[i] - level.drift[i]);
  double sum = 0;
  for (const double error : without_extremes(std::move(rest))) sum += std::isnan(error) ? 0 : error;
  return sum / series.size();
}

std::vector<Timing> timings_to_try(const Series& series, std::span<const std::int64_t> periods,
                                   double fewest_cycles) {
  std::vector<Timing> timings;
  const auto is_new = [&](double period) {
    return period >= 2 && fewest_cycles * period <= series.size() &&
           std::ranges::none_of(timings, [&](const Timing& known) {
             return std::abs(period / known.period - 1) < 0.03;
           });
  };
  const std::vector<ClockShift> shifts = find_clock_shifts(series);
  const double day = series.clock->slots_a_day;
  for (const double period : {day, 7 * day}) {
    if (is_new(period))
      timings.push_back({.period = period, .shifts = shifts, .is_calendar = true});
  }
  for (const std::int64_t rough : periods) {
    if (!is_new(rough)) continue;
    const double period = refine_period(series, rough);
    // The first that fits is kept, so a whole period is tried before one that is nearly whole.
    const bool may_be_whole =
        std::abs(period - std::round(period)) * series.size() / period < std::max(period / 8, 2.0);
    const bool may_have_weeks = day == 0 && is_new(7 * period);
    if (may_be_whole) timings.push_back({.period = std::round(period)});
    timings.push_back({.period = period});
    if (may_have_weeks)
      timings.push_back({.period = 7 * (may_be_whole ? std::round(period) : period)});
  }
  return timings;
}

// Smooths the season for as long as that helps, and returns its error.
double smooth_season(const Series& series, std::int64_t block, Season& season) {
  double error = mean_error(series, season.held_out(), block);
  const double period = season.timing().period;
  if (series.size() >= 50 * period) return error;
  const Season rough = season;
  for (std::int64_t width = 3; 16 * width <= period; width *= 3) {
    Season smoother = rough;
    smoother.smooth(width);
    const double own = mean_error(series, smoother.held_out(), block);
    if (own >= error) break;
    std::tie(season, error) = std::pair(std::move(smoother), own);
  }
  return error;
}

}  // namespace

std::vector<double> without_season(const Series& series, const std::vector<float>& season) {
  std::vector<double> rest = series.values;
  for (std::size_t i = 0; i < season.size(); ++i) rest[i] -= season[i];
  return rest;
}

std::optional<Season> choose_season(const Series& series, std::span<const std::int64_t> periods,
                                    double fewest_cycles, std::int64_t block) {
  std::optional<Season> best;
  const std::vector<Timing> timings = timings_to_try(series, periods, fewest_cycles);
  if (timings.empty()) return best;
  std::vector<std::optional<Season>> seasons(timings.size());
  // The last is the error without a season.
  std::vector<double> errors(timings.size() + 1);
  runtime::for_each_piece(std::ssize(errors), 1, [&](std::int64_t i, std::int64_t) {
    errors[i] = i < std::ssize(timings)
                    ? smooth_season(series, block, seasons[i].emplace(series, timings[i]))
                    : mean_error(series, {}, block);
  });
  double least = errors.back();
  for (std::size_t i = 0; i < timings.size(); ++i) {
    std::optional<Season>& season = seasons[i];
    if (season && errors[i] < worthwhile * least - 1e-5 &&
        (timings[i].is_calendar || season->is_kept_by(series, timings[i])))
      std::tie(best, least) = std::pair(std::move(season), errors[i]);
  }
  return best;
}

}  // namespace kalta::detect
