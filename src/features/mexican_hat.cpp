#include "features/mexican_hat.hpp"

#include <cmath>
#include <numbers>

namespace kalta::features {
namespace {

// The wavelet is tabulated at this many points over this span, about 0.
constexpr int points = 4096;
constexpr double span = 16;
constexpr double position(int point) { return point * (span / (points - 1)) - span / 2; }
/// Rounded as PyWavelets rounds it, since that decides which entry a whole position falls on.
constexpr double step = position(1) - position(0);

const std::vector<double>& running_integral() {
  static const std::vector<double> table = [] {
    const double height = 2 / std::sqrt(3 * std::sqrt(std::numbers::pi));
    std::vector<double> integral;
    double sum = 0;
    for (int point = 0; point < points; ++point) {
      const double square = position(point) * position(point);
      sum += height * (1 - square) * std::exp(-square / 2);
      integral.push_back(sum * step);
    }
    return integral;
  }();
  return table;
}

}  // namespace

Filter mexican_hat_filter(double scale) {
  std::vector<double> integral;
  for (int k = 0; k < scale * span + 1; ++k) {
    const auto entry = static_cast<std::size_t>(k / (scale * step));
    if (entry < points) integral.push_back(running_integral()[entry]);
  }
  // The taps are the differences of the reversed integral, with zeros beyond its ends.
  Filter filter{.middle = std::ssize(integral) / 2};
  double before = 0;
  for (auto value = integral.rbegin(); value != integral.rend(); before = *value++) {
    filter.taps.push_back(std::sqrt(scale) * (before - *value));
  }
  filter.taps.push_back(std::sqrt(scale) * before);
  return filter;
}

}  // namespace kalta::features
