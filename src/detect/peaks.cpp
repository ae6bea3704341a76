#include "detect/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kalta::detect {

Peaks find_peaks(std::span<const float> heights, Scale scale, std::size_t most) {
  const std::int64_t size = std::ssize(heights);
  const std::int64_t apart =
      std::max(2 * scale.reach() + 1, std::clamp<std::int64_t>(size / 500, 1, 16) / scale.cell());
  std::vector<std::pair<float, std::int64_t>> order;
  order.reserve(size);
  // Cells are negated, so that a tie goes to the earlier.
  for (std::int64_t i = 0; i < size; ++i) {
    if (!std::isnan(heights[i])) order.emplace_back(heights[i], -i);
  }
  std::ranges::make_heap(order);
  std::vector<bool> taken(size);
  Peaks peaks;
  for (; !order.empty() && peaks.heights.size() < most; order.pop_back()) {
    std::ranges::pop_heap(order);
    const std::int64_t top = -order.back().second;
    if (taken[top]) continue;
    const auto edge = [&](std::int64_t direction) {
      std::int64_t last = top;
      for (std::int64_t i = top + direction;
           i >= 0 && i < size && !taken[i] && std::abs(i - last) <= (apart + 1) / 2;
           i += direction) {
        if (heights[i] > std::abs(heights[top]) / 2) last = i;
      }
      return last;
    };
    const std::int64_t first = edge(-1);
    const std::int64_t last = edge(1);
    std::fill(taken.begin() + std::max<std::int64_t>(first - apart, 0),
              taken.begin() + std::min(last + apart + 1, size), true);
    peaks.heights.push_back(heights[top]);
    // A measure of quiet starts only once the whole window is within the episode.
    const std::int64_t start = std::max<std::int64_t>(first - scale.reach(), 0);
    peaks.episodes.push_back(
        {start * scale.cell(), (std::min(last + scale.reach() + 1, size) - start) * scale.cell()});
  }
  return peaks;
}

// The leading terms of the normal quantile, which are within 2% of it from one in a hundred on.
double normal_peak(double rank, double count) {
  constexpr double ninetieth_percentile = 1.2816;
  const double rarity = std::log(std::max(count / rank, 10.0));
  return std::max(
      std::sqrt(2 * rarity - std::log(4 * std::numbers::pi * rarity)) / ninetieth_percentile, 1.0);
}

std::size_t peaks_to_test(double count) {
  return static_cast<std::size_t>(std::clamp(count / 40, 8.0, 1000.0) + 11);
}

// A heavy tail comes down to the normal one gradually, so it fails even without its highest.
double tail_against_normal(const Peaks& peaks, double bulk, double count) {
  const double plain_fault = 1.6 * bulk * normal_peak(1, count);
  const std::size_t faults =
      std::ranges::count_if(peaks.heights, [&](double each) { return each > plain_fault; });
  // The very highest vary too much, and may be slight faults.
  const auto rank = static_cast<std::size_t>(std::min(5.0, count / 60));
  if (rank == 0 || faults + 2 * rank >= peaks.heights.size()) return HUGE_VAL;
  double found = 0;
  double normal = 0;
  for (std::size_t i = rank / 2; i <= 2 * rank; ++i) {
    found += peaks.heights[faults + i];
    normal += bulk * normal_peak(i + 1.0, count);
  }
  return found / normal;
}

}  // namespace kalta::detect
