#include "detect/peers.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/consensus.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

/// A series as a whole, in its readings' own units.
struct Summary {
  double level = 0;
  double spread = 0;
  /// For each sample, how far it is from the median of the peers, on their common scale.
  std::vector<double> departures;
  double departure = 0;
};

Summary summarise(const Channel& channel, const Series& median) {
  const std::vector<double>& values = channel.series.values;
  Sample sample(values);
  Summary summary{channel.reading(sample.median()), sample.deviation() * channel.unit,
                  at_times_of(channel.series, median)};
  for (std::size_t i = 0; i < values.size(); ++i)
    summary.departures[i] = values[i] - summary.departures[i];
  Sample departures(summary.departures);
  summary.departure = departures.deviation(0.9);
  const double centre = departures.median();
  for (double& each : summary.departures) each -= centre;
  return summary;
}

// For each value, by what factor it is farther from the median than counts as unusual. That takes a
// distance that few have, well beyond the bulk and with a clear gap before it.
std::vector<double> outlying(std::vector<double> values, double least_difference) {
  const double median = Sample(values).median();
  for (double& value : values) value = std::fmax(std::abs(value - median), 0);
  std::vector<double> sorted = values;
  std::ranges::sort(sorted, std::greater());
  const std::size_t most = std::max<std::size_t>(values.size() / 10, 1);
  const double cutoff = std::max((3.5 + 20.0 / values.size()) * sorted[most], least_difference);
  double cut = infinity;
  for (std::size_t i = 0; i < most; ++i) {
    if (sorted[i] > cutoff && sorted[i] > 2 * sorted[i + 1]) cut = sorted[i];
  }
  for (double& value : values) value = value >= cut ? value / cutoff : 0;
  return values;
}

// The run in which the departures' squares most exceed that of `usual`.
Run departing_run(std::span<const double> departures, double usual) {
  const Run whole{0, std::ssize(departures)};
  const Run best = best_run(
      whole, [&](std::int64_t i) { return std::min(square(departures[i] / usual), 9.0) - 2; });
  return best.length > 0 ? best : whole;
}

}  // namespace

void compare_peers(std::span<Channel* const> group, double threshold) {
  if (group.size() < fewest_peers) return;
  std::vector<const Series*> all;
  for (const Channel* channel : group) all.push_back(&channel->series);
  const Series median = median_of(all);
  std::vector<double> levels;
  std::vector<double> spreads;
  std::vector<double> departures;
  for (const Channel* channel : group) {
    const Summary summary = summarise(*channel, median);
    levels.push_back(summary.level);
    spreads.push_back(summary.spread);
    departures.push_back(summary.departure);
  }
  const double usual_level = Sample(levels).median();
  const double usual_spread = Sample(spreads).median();
  const double usual_departure = Sample(departures).median();
  // Sizes, as of shops or servers, differ by factors.
  const bool are_sizes = std::ranges::all_of(levels, [](double level) { return !(level <= 0); });
  const auto logarithms = [](std::vector<double> values) {
    for (double& value : values) value = std::log(std::max(value, 1e-300));
    return values;
  };
  const std::vector<double> by_level =
      are_sizes ? outlying(logarithms(levels), std::log1p(usual_spread / usual_level))
                : outlying(levels, usual_spread);
  const std::vector<double> by_spread = outlying(logarithms(spreads), 0.4);
  const std::vector<double> by_departure = outlying(logarithms(departures), 0.4);

  for (std::size_t i = 0; i < group.size(); ++i) {
    const double factor = std::max(
        {by_level[i], by_spread[i], departures[i] > usual_departure ? by_departure[i] : 0});
    if (!(factor > 1) || !(usual_spread > 0)) continue;
    Channel& channel = *group[i];
    const auto on_own_scale = [&](double reading) { return reading / channel.unit + channel.zero; };
    Event event{.samples = {0, channel.series.size()},
                .kind = AnomalyKind::peers,
                .score = threshold * (1 + std::log1p(factor) / 4),
                .expected = on_own_scale(usual_level),
                .observed = on_own_scale(levels[i])};
    if (by_level[i] == 0) {
      const std::vector<double> away = summarise(channel, median).departures;
      if (by_departure[i] > 1) event.samples = departing_run(away, usual_departure);
      const std::vector<double> peers = at_times_of(channel.series, median);
      double widest = 0;
      for (std::int64_t k = event.samples.start; k < event.samples.end(); ++k) {
        const double expected = on_own_scale(levels[i] + peers[k] * usual_spread);
        const double error = std::abs(channel.series.values[k] - expected);
        if (error > widest)
          std::tie(widest, event.expected, event.observed) =
              std::tuple(error, expected, channel.series.values[k]);
      }
    }
    add_event(event, threshold, channel.findings);
  }
}

}  // namespace kalta::detect
