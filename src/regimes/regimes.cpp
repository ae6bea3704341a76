#include "regimes/regimes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/values.hpp"
#include "regimes/cycle.hpp"
#include "regimes/moments.hpp"
#include "regimes/plan.hpp"
#include "regimes/search.hpp"
#include "regimes/shape.hpp"

namespace kalta::regimes {
namespace {

// The values about their median, in units of a distance from it that few exceed. Empty if they are
// constant, or differ only by rounding.
std::vector<double> standardized(std::span<const double> values) {
  const double median = detail::quantile(values, 0.5);
  std::vector<double> result(values.size());
  std::transform(values.begin(), values.end(), result.begin(), [&](double value) {
    const double distance = std::abs(value - median);
    return distance > 1e-15 * std::abs(median) ? distance : NAN;
  });
  const double unit = detail::quantile(result, 0.9);
  if (std::isnan(unit)) return {};
  // A wild reading would leave no digits for the others in a sum.
  constexpr double farthest = 1e4;
  std::transform(values.begin(), values.end(), result.begin(), [&](double value) {
    return std::clamp((value - median) / unit, -farthest, farthest);
  });
  return result;
}

// The changes that one search found, and how near another's must be to be the same.
struct Findings {
  std::vector<Boundary> boundaries;
  std::int64_t reach = 0;
};

// More noise also raises the height of a cycle, and the reverse, but by less.
void drop_weaker(Findings& findings, const Findings& rival) {
  std::erase_if(findings.boundaries, [&](const Boundary& own) {
    return std::any_of(rival.boundaries.begin(), rival.boundaries.end(),
                       [&](const Boundary& other) {
                         return std::abs(other.sample - own.sample) < findings.reach &&
                                other.strength > own.strength;
                       });
  });
}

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
    // Devices may choose differently between neighbors that all but tie.
    boundaries.back().strength = std::round(100 * entry.second.strength) / 100;
  }
  return boundaries;
}

// A regime outlasts a weekend, or the parts of a cycle would pass for regimes.
std::int64_t outlasting(std::int64_t cycle, std::int64_t size) {
  return std::max(shortest_regime(size), std::min(5 * cycle / 2, size / 5));
}

// A series and what repeats in it; 0 where nothing does.
struct Signal {
  std::vector<double> values;
  std::int64_t period = 0;
  /// The period, or a multiple that repeats better.
  std::int64_t cycle = 0;
};

struct ShapeFindings {
  Findings clear;
  /// A step in spread also shows as a slight change of shape, which is placed less well.
  Findings slight;
};

ShapeFindings search_shapes(const Signal& signal, const Plan& plan, const Execution& execution) {
  constexpr std::int64_t fewest_samples = 40;
  constexpr double slight_strength = 0.3;
  const std::int64_t size = std::ssize(signal.values);
  const ShapeOptions options{.shortest = std::max(outlasting(signal.period, size), fewest_samples),
                             .period = signal.period,
                             .follows_week = is_week(signal.values, signal.cycle)};
  ShapeFindings found{.clear = {{}, options.shortest},
                      .slight = {{}, std::max(options.shortest, size / 32)}};
  for (const Boundary& boundary : find_shape_changes(signal.values, options, plan, execution)) {
    if (is_gradual(signal.values, signal.cycle, boundary.sample)) continue;
    (boundary.strength < slight_strength ? found.slight : found.clear)
        .boundaries.push_back(boundary);
  }
  return found;
}

struct MomentFindings {
  Findings level;
  Findings amplitude;
  Findings noise;
};

MomentFindings search_moments(const Signal& signal, const Plan& plan, const Execution& execution) {
  const std::int64_t size = std::ssize(signal.values);
  MomentFindings found;
  MomentOptions options{.block = plan.block};
  std::vector<double> adjusted;
  if (signal.period > 0) {
    options.cycle_size = cycle_size(signal.values, signal.period);
    options.shortest = outlasting(signal.period, size);
    found.amplitude = {find_amplitude_changes(signal.values, signal.period, options, execution),
                       options.shortest};
    adjusted = without_cycle(signal.values, signal.cycle, execution);
  }
  const std::vector<double>& rest = signal.period > 0 ? adjusted : signal.values;

  // Removing a cycle mixes in the noise of other cycles, which is not worth it for a gentle one.
  const bool is_gentle = lag_distance(signal.values, 1) <= lag_distance(rest, 1);
  options.shortest = outlasting(signal.cycle, size);
  found.noise = {find_noise_changes(is_gentle ? signal.values : rest, options, execution),
                 options.shortest};
  std::erase_if(found.noise.boundaries, [&](const Boundary& boundary) {
    return !is_gentle && is_end_effect(signal.values, signal.cycle, boundary.sample);
  });
  drop_weaker(found.amplitude, found.noise);

  options.shortest = std::max(shortest_regime(size), std::min(signal.period, size / 16));
  found.level = {find_level_changes(rest, options, execution), options.shortest};
  return found;
}

}  // namespace

std::vector<Boundary> find_boundaries(std::span<const double> values,
                                      std::optional<std::int64_t> period,
                                      std::optional<double> seconds, const Execution& execution) {
  check_stop(execution);
  const std::int64_t size = std::ssize(values);
  if (detail::count_finite(values) < 2 * shortest_regime(size)) return {};
  Signal signal{standardized(values)};
  if (signal.values.empty()) return {};
  check_stop(execution);
  if (period && *period >= 2 && *period <= size / 3) {
    signal.period = *period;
    signal.cycle = full_cycle(signal.values, *period);
  }
  const Plan plan(size, seconds);
  const ShapeFindings shapes = search_shapes(signal, plan, execution);
  const MomentFindings moments = search_moments(signal, plan, execution);
  return merged({moments.level, shapes.clear, moments.amplitude, moments.noise, shapes.slight});
}

double nominal_seconds(std::int64_t samples, std::optional<double> seconds) {
  return Plan(samples, seconds).nominal_seconds;
}

}  // namespace kalta::regimes
