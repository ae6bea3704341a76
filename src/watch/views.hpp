#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace kalta::watching {

/// The ways in which windows are compared with each other.
enum Join : std::size_t {
  by_shape,    ///< The values, z-normalised.
  by_outline,  ///< The values, lightly smoothed.
  by_detail,   ///< What a moving average of half a window leaves.
};
inline constexpr std::array joins{by_shape, by_outline, by_detail};

/// The share of the joins that is done after this one.
constexpr double share_through(Join join) { return (static_cast<double>(join) + 1) / joins.size(); }

/// What is measured of a series. In each view, window i stems from the same values.
struct Views {
  Views(std::span<const double> values, std::int64_t window);

  std::int64_t window;
  /// For each Join. Filtering has made all but the first shorter.
  std::array<std::vector<double>, joins.size()> signals;
  /// For each window, its mean, or NaN if it holds a gap.
  std::vector<double> level;
  /// For each window, the mean square of the second differences in its middle half.
  std::vector<double> roughness;

  [[nodiscard]] const std::vector<double>& values() const { return signals[by_shape]; }
  [[nodiscard]] std::int64_t windows() const { return std::ssize(level); }
  /// The length of a window of that signal.
  [[nodiscard]] std::int64_t length(Join join) const {
    return std::ssize(signals[join]) - windows() + 1;
  }
};

/// The mean of each `width` consecutive values. A huge value or a NaN affects only its own means.
std::vector<double> moving_means(std::span<const double> values, std::int64_t width);

}  // namespace kalta::watching
