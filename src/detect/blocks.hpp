#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::detect {

/// A series in brief: the middle of each block of samples that holds readings.
struct Blocks {
  /// How many of them one local line is drawn through.
  static constexpr std::int64_t in_line = 9;

  /// The samples in each.
  std::int64_t length = 0;
  /// For each, its place among all blocks, and its middle.
  std::vector<std::int64_t> places;
  std::vector<double> middles;
  /// The standard deviation of the samples within them, and the part of it that is white noise.
  double swing = 0;
  double jitter = 0;

  Blocks(std::span<const double> values, std::int64_t samples_in_each);

  [[nodiscard]] std::int64_t size() const { return std::ssize(places); }
  [[nodiscard]] double apart(std::int64_t from, std::int64_t to) const {
    return static_cast<double>(places[to] - places[from]);
  }
  [[nodiscard]] double slope(std::int64_t from, std::int64_t to) const {
    return (middles[to] - middles[from]) / apart(from, to);
  }
  /// From one block to another, beyond that slope.
  [[nodiscard]] double rise(std::int64_t from, std::int64_t to, double slope) const {
    return middles[to] - middles[from] - slope * apart(from, to);
  }

  /// The height at block `i` of a line through the nearest blocks.
  [[nodiscard]] double line_at(std::int64_t i) const;
  /// For each block, the change from the one before to the one after, beyond the local slope. Two
  /// are spanned, since a step may split one.
  [[nodiscard]] std::vector<double> changes() const;
  /// The size that such changes usually have.
  [[nodiscard]] double usual_change(const std::vector<double>& changes) const;
};

}  // namespace kalta::detect
