#include "repeats/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kalta/search.hpp"

namespace kalta::repeats {

void sort_by_likeness(std::span<Likeness> matches) {
  std::sort(matches.begin(), matches.end(), [](Likeness a, Likeness b) {
    return a.correlation != b.correlation ? a.correlation > b.correlation : a.start < b.start;
  });
}

Shape::Shape(const Signal& signal, std::int64_t start, std::int64_t length, Grain grain)
    : signal_(signal), length_(length), grain_(grain), unit_(signal.means(start, grain)) {
  const double first = unit_.front();
  for (double& value : unit_) value -= first;
  const double mean = std::accumulate(unit_.begin(), unit_.end(), 0.0) / grain.count;
  for (double& value : unit_) value -= mean;
  const double norm = std::sqrt(std::inner_product(unit_.begin(), unit_.end(), unit_.begin(), 0.0));
  for (double& value : unit_) value = norm > 0 ? value / norm : 0;
}

double Shape::correlation(std::int64_t start) const {
  const double first = signal_.mean(start, grain_.step);
  double sum = 0;
  double squares = 0;
  double product = 0;
  for (std::int64_t i = 0; i < grain_.count; ++i) {
    const double value = signal_.mean(start + i * grain_.step, grain_.step) - first;
    sum += value;
    squares += value * value;
    product += value * unit_[i];
  }
  const double spread = squares - sum * sum / grain_.count;
  return spread > 0 ? std::clamp(product / std::sqrt(spread), -1.0, 1.0) : 0;
}

Likeness Shape::aligned(std::int64_t start, std::int64_t reach) const {
  Likeness best{start, correlation(start)};
  while (reach > 1) {
    reach = (reach + 1) / 2;
    for (const std::int64_t other : {best.start - reach, best.start + reach}) {
      if (!signal_.can_occur(other, length_)) continue;
      const double value = correlation(other);
      if (value > best.correlation) best = {other, value};
    }
  }
  return best;
}

std::vector<double> Shape::correlations(std::span<const double> means,
                                        const Execution& execution) const {
  const std::int64_t windows = std::ssize(means) - grain_.count + 1;
  // In parts, as a search holds several arrays as long as its series.
  const std::int64_t part = std::max<std::int64_t>(1 << 16, 4 * grain_.count);
  std::vector<double> result;
  result.reserve(windows);
  for (std::int64_t first = 0; first < windows; first += part) {
    const auto values = means.subspan(first, std::min(part, windows - first) + grain_.count - 1);
    for (const double distance : distance_profile(unit_, values, {}, on_cpu(execution))) {
      result.push_back(1 - distance * distance / (2.0 * grain_.count));
    }
  }
  return result;
}

Execution on_cpu(const Execution& execution) {
  return {.device = execution.device.backend() == Backend::cpu ? execution.device : Device("cpu"),
          .threads = execution.threads,
          .stop = execution.stop};
}

}  // namespace kalta::repeats
