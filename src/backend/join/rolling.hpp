#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace kalta::join {

/// Replaces each value that has `width - 1` after it with the least or greatest of the `width`, as
/// `choose` has it. Each pass doubles the reach, and vectorises.
template <class Choose>
[[gnu::always_inline]] inline void roll(std::span<double> values, std::int64_t width,
                                        Choose choose) {
  for (std::int64_t reach = 1; reach < width;) {
    const std::int64_t step = std::min(reach, width - reach);
    for (std::int64_t i = 0; i + step < std::ssize(values); ++i) {
      const double here = values[i];
      const double ahead = values[i + step];
      values[i] = choose(here, ahead);
    }
    reach += step;
  }
}

/// The least and greatest of the values within `band` of each.
struct Envelope {
  Envelope(std::span<const double> values, std::int64_t band)
      : lower(values.size() + 2 * band), upper(lower.size()) {
    const auto fill = [&](std::vector<double>& edge, auto choose) {
      std::ranges::fill(edge, values.back());
      std::fill_n(edge.begin(), band, values.front());
      std::ranges::copy(values, edge.begin() + band);
      roll(edge, 2 * band + 1, choose);
    };
    fill(lower, std::ranges::min);
    fill(upper, std::ranges::max);
  }

  std::vector<double> lower;
  std::vector<double> upper;
};

}  // namespace kalta::join
