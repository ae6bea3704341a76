#include "mining/matches.hpp"

#include <algorithm>
#include <cmath>

#include "mining/ranking.hpp"

namespace kalta::mining {

// All matches but the last take or exclude the windows of 2 * (top - 1) blocks at most.
double Wanted::farthest(std::vector<double> block_distances) const {
  if (top == 0) return 0;
  if (top - 1 >= (std::ssize(block_distances) + 1) / 2) return radius;
  const auto survivor = block_distances.begin() + 2 * (top - 1);
  std::ranges::nth_element(block_distances, survivor);
  return std::min(radius, *survivor);
}

std::vector<std::int64_t> block_minima(std::span<const double> values, std::int64_t block_size) {
  std::vector<std::int64_t> minima;
  for (std::int64_t first = 0; first < std::ssize(values); first += block_size) {
    const auto block = values.subspan(first, std::min(block_size, std::ssize(values) - first));
    minima.push_back(first + (std::ranges::min_element(block) - block.begin()));
  }
  return minima;
}

std::vector<Match> best_matches(std::span<const double> distances, const Wanted& wanted) {
  std::vector<double> least;
  for (const auto i : block_minima(distances, wanted.block_size())) least.push_back(distances[i]);
  const double farthest = wanted.farthest(std::move(least));

  Vacancies vacancies(std::ssize(distances));
  std::vector<Match> found;
  for (const std::int64_t start : ranked(distances, Order::lowest_first, farthest)) {
    if (std::ssize(found) == wanted.top) break;
    if (!vacancies.is_free(start)) continue;
    found.push_back({start, distances[start]});
    vacancies.take(start - wanted.exclusion, start + wanted.exclusion);
  }
  return found;
}

}  // namespace kalta::mining
