#include "regimes/trace.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"

namespace kalta::regimes {

Trace block_means(std::span<const double> values, std::int64_t block) {
  Trace trace;
  trace.reserve(values.size() / block);
  for (std::int64_t first = 0; first + block <= std::ssize(values); first += block) {
    Point sum;
    double count = 0;
    for (std::int64_t i = first; i < first + block; ++i) {
      if (std::isnan(values[i])) continue;
      sum.time += i;
      sum.value += values[i];
      ++count;
    }
    if (count > 0) trace.push_back({sum.time / count, sum.value / count});
  }
  return trace;
}

void drop_outliers(Trace& trace, std::int64_t shortest) {
  const std::int64_t size = std::ssize(trace);
  const std::int64_t width = std::min(4 * shortest, size);
  if (size < 2) return;
  // Counts and other coarse values can have equal quartiles.
  std::vector<double> values;
  const std::int64_t skip = size / 4096 + 1;
  for (std::int64_t i = 1; i < size; i += skip) {
    values.push_back(std::abs(trace[i].value - trace[i - 1].value));
  }
  const double usual_move = detail::quantile(values, 0.9);

  Trace kept;
  kept.reserve(size);
  for (std::int64_t first = 0; first < size; first += shortest) {
    const std::int64_t start =
        std::clamp<std::int64_t>(first + (shortest - width) / 2, 0, size - width);
    values.clear();
    for (std::int64_t i = start; i < start + width; ++i) values.push_back(trace[i].value);
    const auto lower = values.begin() + width / 5;
    const auto upper = values.end() - 1 - width / 5;
    std::nth_element(values.begin(), lower, values.end());
    const double low = *lower;
    std::nth_element(lower, upper, values.end());
    const double reach = std::max(2 * (*upper - low), usual_move);
    for (std::int64_t i = first; i < std::min(first + shortest, size); ++i) {
      const double value = trace[i].value;
      if (value >= low - reach && value <= *upper + reach) kept.push_back(trace[i]);
    }
  }
  trace = std::move(kept);
}

void LineFit::add(double time, double value) {
  ++count;
  times += time;
  values += value;
  time_squares += time * time;
  products += time * value;
  squares += value * value;
}

LineFit LineFit::without(const LineFit& part) const {
  return {count - part.count,       times - part.times,
          values - part.values,     time_squares - part.time_squares,
          products - part.products, squares - part.squares};
}

LineFit fit_line(std::span<const Point> points, Point origin) {
  LineFit fit;
  for (const Point& point : points) fit.add(point.time - origin.time, point.value - origin.value);
  return fit;
}

}  // namespace kalta::regimes
