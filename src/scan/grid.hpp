#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kalta/scan.hpp"
#include "mining/values.hpp"

namespace kalta::scanning {

using Notes = std::vector<std::string>;

/// In nanoseconds, for later >= earlier. Times over 292 years apart would overflow a signed
/// difference.
inline double interval(std::int64_t earlier, std::int64_t later) {
  return static_cast<double>(static_cast<std::uint64_t>(later) - earlier);
}

/// How rows become evenly spaced samples in the order of time, and the way back. The columns of one
/// id share it.
struct Grid {
  /// The caller's rows in the order of time.
  std::vector<std::int64_t> rows;
  /// For each of those, the sample that it goes into.
  std::vector<std::int64_t> samples;
  /// For each of those, its time with any change of the clocks undone. Empty without times.
  std::vector<std::int64_t> times;
  /// The number of samples.
  std::int64_t size = 0;
  std::optional<std::chrono::duration<double>> step;
  /// The step if it is steady, and otherwise one that few exceed.
  std::optional<std::chrono::duration<double>> longest_usual_step;
  /// Whether the samples lie a step apart, and not just one after another.
  bool is_steady = false;
  /// Whether the rows of other series lie between these.
  bool is_among_others = false;

  /// The mean reading of each sample, or NaN.
  [[nodiscard]] std::vector<double> values(std::span<const double> column) const;
  /// The places in `rows` of these samples' rows, or if they have none, of the two around them.
  [[nodiscard]] mining::Run places(mining::Run run) const;
  [[nodiscard]] Stretch stretch(mining::Run run) const;

  /// Adds the samples that are missing up to that time.
  void extend_to(std::int64_t time);
  /// The same with `factor` samples to each one.
  [[nodiscard]] Grid coarsened(std::int64_t factor) const;
};

/// Sorts the given rows by time and spaces them by their median step. Without times, or without a
/// steady pace, each row is a sample.
Grid make_grid(std::vector<std::int64_t> rows, const Timeline& times, Notes& notes);

}  // namespace kalta::scanning
