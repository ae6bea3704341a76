#include "mining/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"

namespace kalta::mining {

std::vector<std::int64_t> ranked(std::span<const double> keys, Order order, double greatest) {
  std::vector<std::int64_t> positions;
  for (std::int64_t i = 0; i < std::ssize(keys); ++i) {
    if (std::isfinite(keys[i]) && keys[i] <= greatest) positions.push_back(i);
  }
  const double sign = order == Order::lowest_first ? 1 : -1;
  std::stable_sort(positions.begin(), positions.end(),
                   [&](std::int64_t a, std::int64_t b) { return sign * keys[a] < sign * keys[b]; });
  return positions;
}

void Vacancies::take(std::int64_t first, std::int64_t last) {
  last = std::min(last, std::ssize(taken_) - 1);
  for (std::int64_t i = std::max<std::int64_t>(first, 0); i <= last; ++i) taken_[i] = true;
}

void check_request(std::string_view operation, const MatrixProfile& profile, std::int64_t top) {
  if (top < 0) throw InvalidArgument(fmt::format("{}: top is {}; use 0 or more", operation, top));
  const auto size = std::ssize(profile.distance);
  bool fits = profile.window > 0 && profile.k > 0 && size % profile.k == 0 &&
              std::ssize(profile.index) == size;
  const std::int64_t windows = fits ? window_count(profile) : 0;
  for (std::int64_t i = 0; fits && i < size; ++i) {
    fits = (profile.index[i] >= 0 || !std::isfinite(profile.distance[i])) &&
           (!profile.self_join || profile.index[i] < windows);
  }
  if (!fits) {
    throw InvalidArgument(fmt::format(
        "{}: the profile's window, distances and indices do not fit together; pass a result of "
        "matrix_profile",
        operation));
  }
}

}  // namespace kalta::mining
