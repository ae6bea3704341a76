#include "scan/neighbors.hpp"

#include <algorithm>
#include <cmath>

#include "scan/stages.hpp"

namespace kalta::scanning {
namespace {

bool has_clear_window(std::span<const double> values, std::int64_t window) {
  std::int64_t streak = 0;
  return std::any_of(values.begin(), values.end(), [&](double value) {
    streak = std::isnan(value) ? 0 : streak + 1;
    return streak == window;
  });
}

MatrixProfile without_matches(std::int64_t windows, std::int64_t window,
                              const MatrixProfileOptions& options) {
  MatrixProfile profile{
      .window = window, .normalize = options.normalize, .exclusion = options.exclusion};
  profile.distance.assign(windows, HUGE_VAL);
  profile.index.assign(windows, -1);
  if (options.left_right) profile.left_distance = profile.right_distance = profile.distance;
  return profile;
}

}  // namespace

MatrixProfile join_within(std::span<const double> values, std::int64_t window, std::int64_t piece,
                          const MatrixProfileOptions& options, const Execution& execution) {
  const std::int64_t windows = std::ssize(values) - window + 1;
  const std::int64_t pieces = (windows - 1) / piece + 1;
  MatrixProfile whole = without_matches(windows, window, options);
  Stages stages(execution);
  for (std::int64_t i = 0; i < pieces; ++i) {
    const std::int64_t first = windows * i / pieces;
    const std::int64_t count = windows * (i + 1) / pieces - first;
    const std::span<const double> part = values.subspan(first, count + window - 1);
    if (!has_clear_window(part, window) || count <= *options.exclusion + 1) continue;
    const MatrixProfile found =
        matrix_profile(part, window, options, stages.until((i + 1.0) / pieces));
    std::ranges::copy(found.distance, whole.distance.begin() + first);
    std::ranges::transform(found.index, whole.index.begin() + first,
                           [&](std::int64_t index) { return index < 0 ? index : first + index; });
    if (!options.left_right) continue;
    std::ranges::copy(found.left_distance, whole.left_distance.begin() + first);
    std::ranges::copy(found.right_distance, whole.right_distance.begin() + first);
  }
  return whole;
}

MatrixProfile join_across(std::span<const double> a, std::int64_t window, std::span<const double> b,
                          Join join, const Execution& execution) {
  const MatrixProfileOptions options{.normalize = join == by_shape};
  if (has_clear_window(a, window) && has_clear_window(b, window)) {
    return matrix_profile(a, window, b, options, execution);
  }
  return without_matches(std::ssize(a) - window + 1, window, options);
}

Neighbors neighbors_in(const Views& a, const Views& b, const Execution& execution) {
  Stages stages(execution);
  Neighbors neighbors;
  for (const Join join : joins) {
    neighbors[join] = join_across(a.signals[join], a.length(join), b.signals[join], join,
                                  stages.until(share_through(join)));
  }
  return neighbors;
}

}  // namespace kalta::scanning
