#include "mining/guide.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "runtime/stop.hpp"

namespace kalta::mining {

void check_weights(std::string_view operation, std::span<const double> weights,
                   const MatrixProfile& profile) {
  const detail::Operation checks{operation};
  if (!weights.empty() && std::ssize(weights) != window_count(profile)) {
    checks.refuse("there are {} weights; use one for each of the {} windows", weights.size(),
                  window_count(profile));
  }
  for (const double weight : weights) {
    if (!(weight >= 0 && weight <= 1)) checks.refuse("a weight is {}; use from 0 to 1", weight);
  }
}

Guide::Guide(const MatrixProfile& profile, std::span<const double> weights)
    : profile_(profile), weights_(weights) {
  weighted_.window = profile.window;
  weighted_.distance.assign(weights.size(), HUGE_VAL);
  weighted_.index.assign(weights.size(), -1);
  for (std::int64_t i = 0; i < std::ssize(weights); ++i) {
    const std::int64_t neighbor = profile.index[i * profile.k];
    if (neighbor < 0 || weights[i] == 0) continue;
    const double least = profile.distance[i * profile.k] / weights[i];
    if (weights[neighbor] < weights[i]) {
      doubts_.emplace_back(least, i);
    } else {
      weighted_.distance[i] = least;
      weighted_.index[i] = neighbor;
    }
  }
  std::ranges::sort(doubts_, std::greater());
}

void Guide::find_partner(std::int64_t window, std::span<const double> distances) {
  for (std::int64_t j = 0; j < std::ssize(distances); ++j) {
    const double weighted = distances[j] / std::min(weights_[window], weights_[j]);
    if (weighted < weighted_.distance[window] && profile_.index[j * profile_.k] >= 0 &&
        std::abs(j - window) > profile_.exclusion.value_or(0)) {
      weighted_.distance[window] = weighted;
      weighted_.index[window] = j;
    }
  }
}

std::optional<Motif> Guide::next(Occurrences& occurrences, std::optional<double> radius,
                                 const Measure& measure) {
  std::int64_t first = occurrences.closest_free_pair(weighted_);
  while (!doubts_.empty() && (first < 0 || doubts_.back().first <= weighted_.distance[first])) {
    runtime::poll();
    const std::int64_t window = doubts_.back().second;
    doubts_.pop_back();
    if (!occurrences.is_free(window)) continue;
    find_partner(window, measure(window));
    first = occurrences.closest_free_pair(weighted_);
  }
  if (first < 0) return std::nullopt;

  const std::span<const double> distances = measure(first);
  std::vector<double> weighted(distances.size());
  for (std::size_t j = 0; j < weighted.size(); ++j)
    weighted[j] = weights_[j] > 0 ? distances[j] / weights_[j] : HUGE_VAL;
  const double reach =
      radius.value_or(default_radius(distances[weighted_.index[first]], distances));
  Motif motif = occurrences.gather(weighted_, first, weighted, reach);
  for (Occurrence& each : std::span(motif.occurrences).subspan(1))
    each.distance = distances[each.start];
  return motif;
}

}  // namespace kalta::mining
