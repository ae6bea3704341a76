#include "mining/occurrences.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"

namespace kalta::mining {

// Twice the pair's distance alone would take in everything in noise, and next to nothing where the
// closest of many pairs is very close.
double default_radius(double pair_distance, std::span<const double> distances) {
  const double typical = detail::quantile(distances, 0.5);
  return std::clamp(2 * pair_distance, typical / 4, typical / 2);
}

Occurrences::Occurrences(const MatrixProfile& profile)
    : spacing_(std::min(std::max(profile.window / 2, profile.exclusion.value_or(0)),
                        window_count(profile))),
      vacancies_(window_count(profile)) {}

std::int64_t Occurrences::closest_free_pair(const MatrixProfile& profile) const {
  std::int64_t closest = -1;
  double least = HUGE_VAL;
  for (std::int64_t i = 0, windows = window_count(profile); i < windows; ++i) {
    const double distance = profile.distance[i * profile.k];
    const std::int64_t j = profile.index[i * profile.k];
    if (distance < least && std::isfinite(distance) && std::abs(i - j) > spacing_ &&
        vacancies_.is_free(i) && vacancies_.is_free(j)) {
      closest = i;
      least = distance;
    }
  }
  return closest;
}

Motif Occurrences::gather(const MatrixProfile& profile, std::int64_t first,
                          std::span<const double> distances, std::optional<double> radius) {
  const double pair_distance = profile.distance[first * profile.k];
  Motif motif{.radius = radius ? *radius : default_radius(pair_distance, distances)};
  const auto add = [&](std::int64_t start, double distance) {
    motif.occurrences.push_back({start, distance});
    vacancies_.take(start - spacing_, start + spacing_);
  };
  add(first, 0);
  add(profile.index[first * profile.k], pair_distance);
  for (const std::int64_t start : ranked(distances, Order::lowest_first, motif.radius)) {
    if (vacancies_.is_free(start)) add(start, distances[start]);
  }
  return motif;
}

}  // namespace kalta::mining
