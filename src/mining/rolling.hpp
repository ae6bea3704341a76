#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace kalta::mining {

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

}  // namespace kalta::mining
