#include "regimes/regimes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "mining/values.hpp"
#include "regimes/cycle.hpp"
#include "regimes/moments.hpp"
#include "regimes/plan.hpp"
#include "regimes/search.hpp"
#include "regimes/shape.hpp"

namespace kalta::regimes {
namespace {

// The values about their median, in units of their mean distance from it. Empty if they are
// constant, or differ only by rounding.
std::vector<double> standardized(std::span<const double> values) {
  const double median = mining::quantile(values, 0.5);
  double sum = 0;
  double farthest = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += std::abs(value - median);
    farthest = std::max(farthest, std::abs(value - median));
  }
  if (!(farthest > 1e-15 * std::abs(median))) return {};
  const double unit = sum / mining::count_finite(values);
  if (unit == 0) return {};
  std::vector<double> result(values.begin(), values.end());
  for (double& value : result) value = (value - median) / unit;
  return result;
}

// The changes that one search found, and how near another's must be to be the same.
struct Findings {
  std::vector<Boundary> boundaries;
  std::int64_t reach = 0;
};

// One change often shows in several ways. It is listed as the first of `findings` to hold it.
std::vector<Boundary> merged(const std::vector<Findings>& findings) {
  std::map<std::int64_t, Boundary> listed;
  for (const Findings& found : findings) {
    std::vector<Boundary> fresh;
    for (const Boundary& boundary : found.boundaries) {
      const auto next = listed.upper_bound(boundary.sample - found.reach);
      if (next == listed.end() || next->first >= boundary.sample + found.reach) {
        fresh.push_back(boundary);
      }
    }
    for (const Boundary& boundary : fresh) listed.emplace(boundary.sample, boundary);
  }
  std::vector<Boundary> boundaries;
  for (const auto& entry : listed) {
    boundaries.push_back(entry.second);
    // Devices may choose differently between neighbours that all but tie.
    boundaries.back().strength = std::round(100 * entry.second.strength) / 100;
  }
  return boundaries;
}

}  // namespace

std::vector<Boundary> find_boundaries(std::span<const double> values,
                                      std::optional<std::int64_t> period,
                                      std::optional<double> seconds, const Execution& execution) {
  check_stop(execution);
  const std::int64_t size = std::ssize(values);
  const std::int64_t shortest = shortest_regime(size);
  if (mining::count_finite(values) < 2 * shortest) return {};
  std::vector<double> signal = standardized(values);
  if (signal.empty()) return {};
  const std::int64_t rhythm = period && *period >= 2 && *period <= size / 3 ? *period : 0;
  const Plan plan(size, seconds);

  // A regime outlasts a weekend, or the parts of a cycle would pass for regimes.
  const auto outlasting = [&](std::int64_t cycle) {
    return std::max<std::int64_t>(shortest, std::min<std::int64_t>(2.5 * cycle, size / 5));
  };
  const std::int64_t shortest_shape = std::max<std::int64_t>(outlasting(rhythm), 40);
  Findings shape{find_shape_changes(signal, shortest_shape, plan, execution), shortest_shape};

  MomentOptions options{.shortest = shortest, .block = plan.block};
  Findings amplitude;
  std::int64_t cycle = 0;
  if (rhythm > 0) {
    {
      const std::vector<double> swing = swings(signal, rhythm);
      for (const double value : swing)
        options.cycle_size += std::isnan(value) ? 0 : std::abs(value);
      options.cycle_size /= mining::count_finite(swing);
      options.shortest = outlasting(rhythm);
      amplitude = {find_amplitude_changes(swing, rhythm, options, execution), options.shortest};
    }
    cycle = full_cycle(signal, rhythm);
    signal = without_cycle(signal, cycle, execution);
  }
  options.shortest = outlasting(cycle);
  Findings noise{find_noise_changes(signal, options, execution), options.shortest};
  options.shortest = std::max(shortest, std::min(rhythm, size / 16));
  Findings level{find_level_changes(signal, options, execution), options.shortest};
  return merged({level, shape, amplitude, noise});
}

double nominal_seconds(std::int64_t samples, std::optional<double> seconds) {
  return Plan(samples, seconds).nominal_seconds;
}

}  // namespace kalta::regimes
