#include "mining/window_distances.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/cpu/arena.hpp"

namespace kalta::mining {
namespace {

// Adjacent windows are measured side by side, so that the inner loops vectorise.
constexpr std::int64_t block_size = 256;
using Lanes = std::array<double, block_size>;

/// Window i is normalised as (x - origin[i] - mean[i]) * scale[i]. Taking the mean relative to the
/// first value keeps the digits of a small signal on a large offset.
struct Frames {
  Lanes origin{};
  Lanes mean{};
  Lanes scale{};

  Frames(const double* first, std::int64_t count, std::int64_t window, bool normalize) {
    scale.fill(1);
    if (!normalize) return;
    std::copy_n(first, count, origin.begin());
    for (std::int64_t k = 0; k < window; ++k) {
      for (std::int64_t i = 0; i < count; ++i) mean[i] += first[i + k] - origin[i];
    }
    for (double& sum : mean) sum /= window;
    Lanes squares{};
    for (std::int64_t k = 0; k < window; ++k) {
      for (std::int64_t i = 0; i < count; ++i) {
        const double centred = apply(first[i + k], i);
        squares[i] += centred * centred;
      }
    }
    for (std::int64_t i = 0; i < count; ++i) {
      scale[i] = squares[i] == 0 ? 0 : std::sqrt(window) / std::sqrt(squares[i]);
    }
  }

  [[nodiscard]] double apply(double value, std::int64_t i) const {
    return (value - origin[i] - mean[i]) * scale[i];
  }
};

}  // namespace

std::vector<double> window_distances(std::span<const double> values, std::int64_t query,
                                     std::int64_t window, bool normalize,
                                     const Execution& execution, detail::Monitor& monitor) {
  std::vector<double> pattern(&values[query], &values[query] + window);
  const Frames frame(pattern.data(), 1, window, normalize);
  for (double& value : pattern) value = frame.apply(value, 0);

  const std::int64_t windows = std::ssize(values) - window + 1;
  std::vector<double> distances(windows);
  const auto measure_block = [&](std::int64_t start) {
    const double* first = &values[start];
    const std::int64_t count = std::min(block_size, windows - start);
    const Frames frames(first, count, window, normalize);
    Lanes sums{};
    for (std::int64_t k = 0; k < window; ++k) {
      for (std::int64_t i = 0; i < count; ++i) {
        const double difference = frames.apply(first[i + k], i) - pattern[k];
        sums[i] += difference * difference;
      }
    }
    for (std::int64_t i = 0; i < count; ++i) distances[start + i] = std::sqrt(sums[i]);
    monitor.advance(static_cast<double>(count) / windows);
  };
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    tbb::parallel_for(std::int64_t{0}, windows, block_size, measure_block);
  });
  return distances;
}

}  // namespace kalta::mining
