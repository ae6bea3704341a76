#include "scan/regimes.hpp"

#include <algorithm>
#include <cmath>

#include "kalta/segment.hpp"
#include "mining/ranking.hpp"
#include "scan/neighbors.hpp"

namespace kalta::scanning {
namespace {

constexpr std::int64_t shortest_regime = 6;  // In windows.
constexpr double highest_dip = 0.3;
constexpr double least_rise = 0.25;

// How high the curve climbs on one side of `dip` before it falls lower. It looks only halfway to
// the end, since any curve rises there.
double shoulder(const std::vector<double>& curve, std::int64_t dip, std::int64_t direction) {
  const std::int64_t reach = (direction < 0 ? dip : std::ssize(curve) - 1 - dip) / 2;
  double highest = curve[dip];
  for (std::int64_t step = 1; step <= reach; ++step) {
    const double value = curve[dip + direction * step];
    if (value < curve[dip] || (value == curve[dip] && direction < 0)) break;
    highest = std::max(highest, value);
  }
  return highest;
}

}  // namespace

std::vector<Boundary> find_boundaries(const MatrixProfile& profile) {
  const std::vector<double> curve = segment(profile, {.margin = profile.window}).curve;
  const std::int64_t size = std::ssize(curve);
  const std::int64_t margin = shortest_regime * profile.window;
  mining::Vacancies vacancies(size);
  vacancies.take(0, margin - 1);
  vacancies.take(size - margin, size);
  std::vector<Boundary> boundaries;
  for (const std::int64_t dip : mining::ranked(curve, mining::Order::lowest_first, highest_dip)) {
    if (!vacancies.is_free(dip)) continue;
    const double lower = std::min(shoulder(curve, dip, -1), shoulder(curve, dip, 1));
    if (lower < std::max(curve[dip] + least_rise, 2.5 * curve[dip])) continue;
    boundaries.push_back({dip + profile.window / 2, 1 - curve[dip]});
    vacancies.take(dip - margin, dip + margin);
  }
  return boundaries;
}

std::vector<Boundary> find_boundaries(std::span<const double> values, std::int64_t window,
                                      std::int64_t size, const Execution& execution) {
  const std::int64_t length = 2 * window;
  const std::int64_t count = std::max<std::int64_t>(size / length, 1);
  const std::int64_t stride = std::ssize(values) / count;
  std::vector<double> excerpts;
  for (std::int64_t i = 0; i < count; ++i) {
    excerpts.insert(excerpts.end(), &values[i * stride], &values[i * stride] + length - 1);
    excerpts.push_back(NAN);
  }
  std::vector<Boundary> boundaries = find_boundaries(
      join_within(excerpts, window, std::ssize(excerpts), {.exclusion = window}, execution));
  for (Boundary& boundary : boundaries) boundary.sample = boundary.sample * stride / length;
  return boundaries;
}

}  // namespace kalta::scanning
