#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kalta/anomaly_kind.hpp"
#include "watch/neighbors.hpp"
#include "watch/views.hpp"

namespace kalta::watching {

/// What is usual in a series, by which its own windows or those of another are scored.
///
/// A window has five measures: its distance in each Join, and how far its level and its roughness
/// are from the median. Each counts by its excess over the usual, in robust standard deviations.
class Yardstick {
 public:
  Yardstick(const Views& views, const Neighbors& neighbors);

  /// For each window, the root of the sum of the five squares, averaged over the half window around
  /// it. NaN for a window that holds a gap.
  [[nodiscard]] std::vector<double> scores(const Views& views, const Neighbors& neighbors) const;

  /// What is unusual about the window at `start`, whose neighbours are windows of `normal`.
  [[nodiscard]] AnomalyKind kind(const Views& views, const Neighbors& neighbors,
                                 const Views& normal, std::int64_t start) const;

 private:
  static constexpr std::size_t by_level = joins.size();
  static constexpr std::size_t by_roughness = by_level + 1;
  using Excesses = std::array<double, by_roughness + 1>;

  struct Scale {
    Scale() = default;
    Scale(std::span<const double> measures, double least_deviation);
    [[nodiscard]] double excess(double measure) const;

    double median = 0;
    double deviation = 1;
  };

  [[nodiscard]] double level_measure(const Views& views, std::int64_t start) const;
  [[nodiscard]] double roughness_measure(const Views& views, std::int64_t start) const;
  [[nodiscard]] Excesses excesses(const Views& views, const Neighbors& neighbors,
                                  std::int64_t start) const;

  std::array<Scale, by_roughness + 1> scales_;
  double median_level_;
  double median_roughness_;
  /// Added to each roughness, so that a ratio of two stays finite.
  double least_roughness_;
  /// What the lowest and the highest value of nine windows in ten stay within.
  double low_;
  double high_;
};

/// The greatest finite value of each `size` in turn. A block without one is left out.
std::vector<double> block_maxima(std::span<const double> values, std::int64_t size);

}  // namespace kalta::watching
