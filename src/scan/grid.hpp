#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kalta/scan.hpp"

namespace kalta::scanning {

using Notes = std::vector<std::string>;

/// The series as evenly spaced samples in the order of time, and the way back to the caller's rows.
struct Grid {
  /// NaN where there is no reading.
  std::vector<double> values;
  /// The caller's rows in the order of time.
  std::vector<std::int64_t> rows;
  /// For each of those, the sample that it went into.
  std::vector<std::int64_t> samples;
  std::optional<std::chrono::duration<double>> step;
  /// Whether the rows of other series lie between these.
  bool is_among_others = false;

  /// The rows of the samples from `start` on.
  [[nodiscard]] Stretch stretch(std::int64_t start, std::int64_t length) const;
  /// Keeps only the samples that are marked, and their rows.
  void keep(const std::vector<bool>& wanted);
};

/// Sorts the given rows by time and spaces them by their median step. Rows that fall in one step
/// are averaged. Without times, each row is a sample.
Grid make_grid(std::span<const double> values, std::vector<std::int64_t> rows,
               const Timeline& times, Notes& notes);

}  // namespace kalta::scanning
