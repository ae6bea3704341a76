#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/timeline.hpp"

namespace kalta {

struct ScanOptions {
  /// The window in samples. Without it or `window_duration`, choose_window decides.
  std::optional<std::int64_t> window;
  /// The window as a length of time, for a series with times.
  std::optional<std::chrono::duration<double>> window_duration;
  /// The most anomalies to report.
  std::int64_t top = 5;
  /// The most motifs to report.
  std::int64_t motifs = 3;
};

/// Consecutive rows of the caller's series.
struct Stretch {
  /// The first of them, from 0.
  std::int64_t start = 0;
  std::int64_t length = 0;
  /// The row with the earliest time. It is `start` unless the rows are out of order.
  std::int64_t earliest = 0;
};

enum class AnomalyKind {
  shape,  ///< The values are in their usual range, but follow an unusual course.
  level,  ///< The values are unusually high or low, or spread unusually far or little.
};

struct Anomaly {
  AnomalyKind kind = AnomalyKind::shape;
  Stretch rows;
  /// How far its distance to its nearest match exceeds the usual, in robust standard deviations.
  /// It ranks; it is not a probability.
  double score = 0;
  /// The stretch most like it.
  Stretch nearest;
};

struct ScanMotif {
  /// The closest pair, then the others from the nearest on.
  std::vector<Stretch> occurrences;
  /// The correlation of the closest pair.
  double correlation = 0;
};

struct ScanResult {
  /// In samples.
  std::int64_t window = 0;
  /// The time from one sample to the next, if the series has times.
  std::optional<std::chrono::duration<double>> step;
  /// Why the window is what it is, as a phrase.
  std::string window_reason;
  /// Distinct events, the most notable first.
  std::vector<Anomaly> anomalies;
  /// The closest pair first.
  std::vector<ScanMotif> motifs;
  /// What was found in the data and what was done about it, a sentence each.
  std::vector<std::string> notes;
};

/// Finds what is unusual and what repeats in an evenly spaced series, from its normalised and plain
/// matrix profiles. Gaps and stuck runs go into the notes, and not into the lists.
///
/// Time grows with the square of the length. Throws InvalidArgument if the series is constant, or
/// has too few values for two windows, or if an option is out of range.
KALTA_API ScanResult scan(SeriesView series, const ScanOptions& options = {},
                          const Execution& execution = {});

/// The same for a series with a time for each row, or none at all. The rows may be in any order,
/// repeat a time or leave gaps; the result still counts them as they were given.
KALTA_API ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options = {},
                          const Execution& execution = {});

}  // namespace kalta
