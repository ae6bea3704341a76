#include "watch/neighbors.hpp"

#include <algorithm>
#include <cmath>

#include "watch/stages.hpp"

namespace kalta::watching {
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
  return profile;
}

}  // namespace

MatrixProfile join_within(std::span<const double> values, std::int64_t window,
                          const MatrixProfileOptions& options, const Execution& execution) {
  const std::int64_t windows = std::ssize(values) - window + 1;
  if (has_clear_window(values, window) && windows > *options.exclusion + 1)
    return matrix_profile(values, window, options, execution);
  return without_matches(windows, window, options);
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

}  // namespace kalta::watching
