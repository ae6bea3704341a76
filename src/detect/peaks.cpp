#include "detect/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

/// Yields cells from the highest down, and the earlier of equals first. Few are ever wanted, so
/// they are put in order a layer at a time.
class Descending {
 public:
  Descending(std::span<const float> heights, std::size_t wanted)
      : heights_(heights), share_(8.0 * wanted / std::max<double>(heights.size(), 1)) {}

  std::optional<std::int64_t> next() {
    while (heap_.empty() && !is_exhausted_) add_layer();
    if (heap_.empty()) return std::nullopt;
    std::ranges::pop_heap(heap_);
    const std::int64_t cell = -heap_.back().second;
    heap_.pop_back();
    return cell;
  }

 private:
  void add_layer() {
    const double quantile = share_ < 0.5 ? Sample(heights_, 2048).quantile(1 - share_) : NAN;
    is_exhausted_ = std::isnan(quantile);
    const double floor = is_exhausted_ ? -HUGE_VAL : quantile;
    for (std::int64_t i = 0; i < std::ssize(heights_); ++i) {
      if (heights_[i] >= floor && !(heights_[i] >= last_floor_))
        heap_.emplace_back(heights_[i], -i);
    }
    std::ranges::make_heap(heap_);
    last_floor_ = floor;
    share_ *= 6;
  }

  std::span<const float> heights_;
  double share_;
  double last_floor_ = NAN;
  bool is_exhausted_ = false;
  std::vector<std::pair<float, std::int64_t>> heap_;
};

}  // namespace

Peaks find_peaks(std::span<const float> heights, Scale scale, std::size_t most) {
  const std::int64_t size = std::ssize(heights);
  const std::int64_t apart =
      std::max(2 * scale.reach() + 1, std::clamp<std::int64_t>(size / 500, 1, 16) / scale.cell());
  Descending order(heights, most);
  std::vector<bool> taken(size);
  Peaks peaks;
  while (peaks.heights.size() < most) {
    const std::int64_t top = order.next().value_or(-1);
    if (top < 0) break;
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
