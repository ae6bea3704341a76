#include "core/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace kalta::detail {

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

double subtract_mean(std::span<double> values) {
  const double origin = values.front();
  for (double& value : values) value -= origin;
  const double offset =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  for (double& value : values) value -= offset;
  return origin + offset;
}

double rescale(std::span<double> values) {
  const double largest = std::transform_reduce(
      values.begin(), values.end(), 0.0, [](double a, double b) { return std::max(a, b); },
      [](double value) { return std::abs(value); });
  if (largest == 0) return 1;
  const int exponent = std::ilogb(std::max(largest, std::numeric_limits<double>::min()));
  const double factor = std::ldexp(1.0, -exponent);
  for (double& value : values) value *= factor;
  return std::ldexp(1.0, exponent);
}

bool standardize(std::span<double> values) {
  if (values.empty()) return false;
  rescale(values);
  subtract_mean(values);
  const double squares = dot(values, values);
  if (squares == 0) return false;
  const double factor = std::sqrt(static_cast<double>(values.size()) / squares);
  for (double& value : values) value *= factor;
  return true;
}

double dot(std::span<const double> a, std::span<const double> b) {
  // Separate sums let the compiler use vectors.
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < a.size(); ++i) sums[0] += a[i] * b[i];
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace kalta::detail
