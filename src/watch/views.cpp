#include "watch/views.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::watching {
namespace {

// A shorter window has no room for a filter.
constexpr std::int64_t shortest_filtered = 6;

// It is 0 where a neighbour is missing.
std::vector<double> squared_second_differences(std::span<const double> values) {
  std::vector<double> squares(values.size());
  for (std::size_t i = 1; i + 1 < values.size(); ++i) {
    const double bend = values[i - 1] - 2 * values[i] + values[i + 1];
    squares[i] = std::isnan(bend) ? 0 : bend * bend;
  }
  return squares;
}

std::vector<double> detail_of(const std::vector<double>& values, std::int64_t reach) {
  if (reach == 0) return values;
  std::vector<double> detail = moving_means(values, 2 * reach + 1);
  for (std::size_t i = 0; i < detail.size(); ++i) detail[i] = values[i + reach] - detail[i];
  return detail;
}

}  // namespace

// Each mean is the tail of one block of `width` values plus the head of the next, so that nothing
// is ever subtracted.
std::vector<double> moving_means(std::span<const double> values, std::int64_t width) {
  const std::int64_t count = std::ssize(values) - width + 1;
  std::vector<double> means(std::max<std::int64_t>(count, 0));
  for (std::int64_t block = 0; block < count; block += width) {
    double sum = 0;
    for (std::int64_t i = block + width - 1; i >= block; --i) {
      sum += values[i];
      if (i < count) means[i] = sum;
    }
    sum = 0;
    for (std::int64_t i = block + 1; i < std::min(block + width, count); ++i) {
      sum += values[i + width - 1];
      means[i] += sum;
    }
  }
  for (double& mean : means) mean /= width;
  return means;
}

Views::Views(std::span<const double> values, std::int64_t window) : window(window) {
  const bool is_filtered = window >= shortest_filtered;
  const std::vector<double>& means = signals[by_shape] = {values.begin(), values.end()};
  signals[by_outline] =
      moving_means(means, is_filtered ? std::max<std::int64_t>(window / 12, 2) : 1);
  signals[by_detail] = detail_of(means, is_filtered ? window / 4 : 0);
  level = moving_means(means, window);

  const std::int64_t rim = std::clamp<std::int64_t>((window - 8) / 2, 1, (window + 3) / 4);
  const std::vector<double> squares = squared_second_differences(values);
  roughness =
      moving_means(std::span(squares).subspan(rim, squares.size() - 2 * rim), window - 2 * rim);
}

}  // namespace kalta::watching
