#include "detect/channel.hpp"

#include <algorithm>
#include <cmath>

#include "detect/level.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t fewest_to_choose_a_window = 8;

// A counter may have been reset once or twice, which then shows as a spike in its increments.
bool counts_up(std::span<const double> values, double zero) {
  constexpr std::int64_t most_resets = 2;
  std::int64_t rises = 0;
  std::int64_t resets = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1] ? 1 : 0;
    if (!(values[i] < values[i - 1])) continue;
    if (++resets > most_resets || 10 * std::abs(values[i] - zero) > values[i - 1] - zero)
      return false;
  }
  return rises >= fewest_to_judge * (1 + 10 * resets) && 4 * rises >= detail::count_finite(values);
}

void take_increments(Series& series, double unit) {
  for (std::int64_t i = series.size() - 1; i > 0; --i)
    series.values[i] = (series.values[i] - series.values[i - 1]) / unit;
  series.values[0] = series.values[1];
  series.resolution = std::max(series.resolution / unit, 0.01);
}

// What a meter has counted says little; how fast it counts does.
void turn_into_increments(Channel& channel) {
  const std::vector<double>& values = channel.reference().values;
  std::vector<double> rises;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) rises.push_back(values[i] - values[i - 1]);
  }
  const double usual = median_in_place(rises);
  take_increments(channel.series, usual);
  if (channel.baseline) take_increments(*channel.baseline, usual);
  channel.is_counter = true;
  channel.zero = 0;
  channel.unit *= usual;
}

// A large step would hide any period.
std::vector<double> without_steps(std::vector<double> values) {
  const Level level =
      follow_level(values, std::max<std::int64_t>(std::ssize(values) / 100, 8), Steps::faults);
  for (std::size_t i = 0; i < level.displacement.size(); ++i) values[i] -= level.displacement[i];
  return values;
}

double mean_expectation(const Expectation& expectation, Run run) {
  double sum = 0;
  for (std::int64_t i = run.start; i < run.end(); ++i) sum += expectation.at(i);
  return sum / run.length;
}

// A reading of zero must show as zero, and not as the rounding error of a residual.
void name_zeros(Channel& channel) {
  for (Event& event : channel.findings.events) {
    if (!(std::abs(event.observed - channel.zero) < 1e-5 * std::abs(event.expected - channel.zero)))
      continue;
    event.observed = channel.zero;
    if (event.kind == AnomalyKind::level && !channel.is_counter) event.kind = AnomalyKind::outage;
  }
}

}  // namespace

void examine_channel(Channel& channel, const Request& request, const Execution& execution,
                     runtime::Monitor& monitor) {
  const Series* baseline = channel.baseline ? &*channel.baseline : nullptr;
  channel.outages = find_outages(channel.series, baseline, channel.zero, request.threshold);
  std::vector<Event>& outages = channel.outages.events;
  if (counts_up(channel.reference().values, channel.zero)) turn_into_increments(channel);
  for (Event& outage : outages) {
    if (outage.kind == AnomalyKind::missing) continue;
    if (channel.is_counter)
      std::tie(outage.kind, outage.observed) = std::pair(AnomalyKind::stuck, 0.0);
    std::fill_n(channel.series.values.begin() + outage.samples.start, outage.samples.length, NAN);
  }

  const std::vector<double>& normal = channel.reference().values;
  if (detail::count_finite(normal) >= fewest_to_choose_a_window)
    channel.window = choose_window(without_steps(normal));
  if (channel.window.period)
    channel.series.periods.insert(channel.series.periods.begin(), *channel.window.period);
  Findings& findings = channel.findings =
      examine(channel.series, baseline, request, execution, monitor);

  name_zeros(channel);

  // The season knows its period better.
  const std::int64_t period = std::llround(findings.expectation.period);
  if (channel.window.period == channel.window.window &&
      20 * std::abs(period - channel.window.window) <= period)
    channel.window = {period, period};

  for (Event& outage : outages) {
    outage.expected = mean_expectation(findings.expectation, outage.samples);
    if (outage.kind != AnomalyKind::missing) {
      // A sensor that sticks far from where it should be matters more.
      const double error =
          std::abs(outage.observed - outage.expected) / std::fmax(findings.deviation, 1e-3);
      outage.score += std::log1p(error);
      std::fill_n(findings.scores.begin() + outage.samples.start, outage.samples.length,
                  outage.score);
    }
    add_event(outage, request.threshold, findings);
  }
}

std::vector<double> at_times_of(const Series& other, const Series& series) {
  if (series.clock == other.clock) return series.values;
  std::vector<double> values(other.size(), NAN);
  if (series.clock->slot_seconds != other.clock->slot_seconds) return values;
  for (std::int64_t i = 0, own = 0; i < other.size(); ++i) {
    while (own + 1 < series.size() && series.clock->slot(own) < other.clock->slot(i)) ++own;
    if (series.clock->slot(own) == other.clock->slot(i)) values[i] = series.values[own];
  }
  return values;
}

}  // namespace kalta::detect
