#include "regimes/moments.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "regimes/cycle.hpp"
#include "regimes/search.hpp"
#include "regimes/steps.hpp"

namespace kalta::regimes {
namespace {

// In standard deviations of the noise.
constexpr double least_step = 0.75;
constexpr double least_bend = 3;
// A step of less than half the size of the cycle that it lies on must be at least this.
constexpr double least_step_within_cycle = 3;
constexpr double least_spread_ratio = 1.4;
// About what the removal of a cycle with sharp edges leaves behind.
constexpr double negligible_share_of_cycle = 0.08;

std::int64_t points_in(std::int64_t samples, std::int64_t block) {
  return std::max<std::int64_t>(samples / block, 4);
}

// The samples within `reach` of the points on either side of a step.
Interval surroundings(const Step& found, std::int64_t reach, std::int64_t size) {
  return {std::max<std::int64_t>(std::llround(found.last_time) - reach + 1, 1),
          std::min<std::int64_t>(std::llround(found.next_time) + reach + 1, size)};
}

// The steps in the logarithm of the mean of `sizes`, which `floor` keeps finite.
std::vector<Step> steps_in_size(std::span<const double> sizes, std::int64_t block, double floor,
                                std::int64_t shortest, const Execution& execution) {
  Trace trace = block_means(sizes, block);
  for (Point& point : trace) point.value = std::log(point.value + floor);
  std::vector<Step> steps =
      find_steps(std::move(trace), {.shortest = points_in(shortest, block)}, execution);
  std::erase_if(steps, [](const Step& s) { return s.size < std::log(least_spread_ratio); });
  return steps;
}

Boundary spread_change(std::int64_t sample, const Step& found) {
  return {sample, 1 - std::exp(-found.size), Change::spread};
}

}  // namespace

std::vector<Boundary> find_level_changes(std::span<const double> values,
                                         const MomentOptions& options, const Execution& execution) {
  const std::int64_t block = options.block;
  std::vector<Boundary> boundaries;
  for (const Step& found :
       find_steps(block_means(values, block),
                  {.shortest = points_in(options.shortest, block), .bends = true}, execution)) {
    const double noise = std::hypot(found.noise, negligible_share_of_cycle * options.cycle_size);
    if (found.size <= (found.is_bend ? least_bend : least_step) * noise) continue;
    if (found.size < std::min(least_step_within_cycle * noise, options.cycle_size / 2)) continue;
    std::int64_t sample = std::llround(found.next_time);
    if (!found.is_bend && (block > 1 || found.next_time - found.last_time > 1)) {
      sample =
          best_handover(surroundings(found, 2 * block, std::ssize(values)), [&](std::int64_t i) {
            return std::abs(values[i] - found.before) - std::abs(values[i] - found.after);
          });
    }
    // The share of the variance that a step explains between regimes of equal length.
    const double strength = 1 / (1 + std::pow(2 * noise / found.size, 2));
    boundaries.push_back({sample, strength, found.is_bend ? Change::trend : Change::level});
  }
  return boundaries;
}

std::vector<Boundary> find_noise_changes(std::span<const double> values,
                                         const MomentOptions& options, const Execution& execution) {
  check_stop(execution);
  std::vector<double> moves(values.size(), NAN);
  double last = NAN;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    moves[i] = std::abs(values[i] - last);
    last = values[i];
  }
  const std::int64_t block = std::max<std::int64_t>(options.block, 4);
  std::vector<double> means;
  for (const Point& point : block_means(moves, 4 * block)) means.push_back(point.value);
  if (means.empty()) return {};
  // Stillness must not weigh without limit, nor the rounding that a clean cycle leaves.
  double usual = detail::quantile(means, 0.5);
  if (usual == 0) usual = detail::quantile(means, 0.99);
  const double floor = 0.1 * usual + 0.01 * options.cycle_size + 1e-9;

  std::vector<Boundary> boundaries;
  for (const Step& found : steps_in_size(moves, block, floor, options.shortest, execution)) {
    const double before = std::exp(-found.before);
    const double after = std::exp(-found.after);
    // The likelihood of exponentially distributed moves.
    const auto excess = [&](std::int64_t i) {
      return (moves[i] + floor) * (before - after) + found.before - found.after;
    };
    const Interval zone =
        surroundings(found, std::max(4 * block, options.shortest / 2), std::ssize(values));
    boundaries.push_back(spread_change(best_handover(zone, excess), found));
  }
  return boundaries;
}

std::vector<Boundary> find_amplitude_changes(std::span<const double> values, std::int64_t period,
                                             const MomentOptions& options,
                                             const Execution& execution) {
  const std::int64_t size = std::ssize(values);
  std::vector<double> heights = swings(values, period);
  for (double& height : heights) height = std::abs(height);
  const std::int64_t block = ((std::max<std::int64_t>(options.block, 8) - 1) / period + 1) * period;
  const double floor = negligible_share_of_cycle * options.cycle_size + 1e-9;

  std::vector<Boundary> boundaries;
  for (const Step& found : steps_in_size(heights, block, floor, options.shortest, execution)) {
    // Whether a sample is more like the cycles before it or those after it.
    const auto excess = [&](std::int64_t i) {
      if (i < 2 * block || i + 2 * block >= size) return 0.0;
      return std::abs(values[i] - values[i - 2 * block]) -
             std::abs(values[i] - values[i + 2 * block]);
    };
    boundaries.push_back(
        spread_change(best_handover(surroundings(found, block / 2, size), excess), found));
  }
  return boundaries;
}

}  // namespace kalta::regimes
