#include "detect/clock_shifts.hpp"

#include <algorithm>
#include <cmath>

#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

// How each sample of `run` differs from the one `lag` earlier, beyond their usual difference.
std::vector<double> departures(const Series& series, Run run, std::int64_t lag) {
  std::vector<double> found(run.length, NAN);
  for (std::int64_t i = std::max(run.start, lag); i < std::min(run.end(), series.size()); ++i)
    found[i - run.start] = series.values[i] - series.values[i - lag];
  const double usual = Sample(found).median();
  for (double& each : found) each = std::abs(each - usual);
  return found;
}

double mean_departure(const Series& series, Run run, std::int64_t lag) {
  double sum = 0;
  double count = 0;
  for (const double each : without_extremes(departures(series, run, lag))) {
    if (std::isnan(each)) continue;
    sum += each;
    ++count;
  }
  return count >= 12 ? sum / count : NAN;
}

// Times in UTC do not say in which zone the habits are, and so at which hour they moved.
std::int64_t moment_of_shift(const Series& series, Run within, std::int64_t lag,
                             std::int64_t shift) {
  const std::vector<double> unmoved = departures(series, within, lag);
  const std::vector<double> moved = departures(series, within, lag - shift);
  std::int64_t best = within.start;
  double lead = 0;
  double greatest_lead = 0;
  for (std::int64_t i = 0; i < within.length; ++i) {
    if (!std::isnan(moved[i] - unmoved[i])) lead += moved[i] - unmoved[i];
    if (lead > greatest_lead) std::tie(best, greatest_lead) = std::pair(within.start + i + 1, lead);
  }
  return std::min(best, series.size() - 1);
}

}  // namespace

std::vector<ClockShift> find_clock_shifts(const Series& series) {
  const std::int64_t hour = std::llround(series.clock->slots_a_day / 24);
  if (hour == 0 || std::abs(series.clock->slots_a_day / 24 / hour - 1) > 1e-3) return {};
  const std::int64_t day = 24 * hour;
  std::vector<ClockShift> shifts;
  for (const std::int64_t sample : series.clock->possible_changes) {
    // Whole days after the change are compared with as many before it: a week, if there is one.
    const std::int64_t lag = std::min<std::int64_t>(sample / day, 7) * day;
    if (lag == 0 || (!shifts.empty() && sample - shifts.back().sample < 30 * day)) continue;
    const Run after{sample + hour, lag - 2 * hour};
    double least = 0.7 * mean_departure(series, after, lag);
    std::int64_t best = 0;
    for (const std::int64_t shift : {hour, -hour}) {
      const double departure = mean_departure(series, after, lag - shift);
      if (departure < least) std::tie(best, least) = std::pair(shift, departure);
    }
    if (best != 0)
      shifts.push_back({moment_of_shift(series, {sample - day / 2, day}, lag, best), best});
  }
  return shifts;
}

}  // namespace kalta::detect
