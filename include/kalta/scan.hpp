#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/table.hpp"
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
  /// How many random series the motifs are tested against. The least p-value is 1 / (this + 1).
  std::int64_t surrogates = 19;
  /// With a baseline, the chance that data as good as it yields any anomaly at all.
  double false_alarm_rate = 0.05;
  /// Scan each id of a table on its own. That happens anyway if the ids share their times.
  bool by_id = false;
  /// About how many seconds the profiles may take, by the device's nominal speed. A longer series
  /// is scanned more coarsely. Empty asks for the full scan.
  std::optional<double> time_budget = 10;
};

/// Rows of the caller's series that follow each other in time.
struct Stretch {
  /// The first of them, from 0.
  std::int64_t start = 0;
  /// Rows of other ids that lie among them count too.
  std::int64_t length = 0;
  /// The rows with the earliest and the latest time.
  std::int64_t earliest = 0;
  std::int64_t latest = 0;
};

enum class AnomalyKind {
  shape,  ///< The values are in their usual range, but follow an unusual course.
  level,  ///< The values are unusually high or low, or spread unusually far or little.
};

/// "shape" or "level".
KALTA_API std::string_view to_string(AnomalyKind kind);

/// One series of a table.
struct Channel {
  /// The column's name, after the id if there is one.
  std::string name;
  /// Its place in Table::columns.
  std::int64_t column = 0;
  /// Its place in Table::ids, if each id was scanned on its own.
  std::optional<std::int64_t> id;
};

struct Anomaly {
  AnomalyKind kind = AnomalyKind::shape;
  /// A place in ScanResult::channels: the channel in which it stands out most.
  std::int64_t channel = 0;
  /// Its extent, which is at least a window.
  Stretch rows;
  /// How far it stands out, in robust standard deviations. It ranks; it is not a probability.
  double score = 0;
  /// The normal stretch that is most like it. With a baseline, these are rows of the baseline.
  Stretch nearest;
  /// With a baseline, the score that it had to exceed.
  std::optional<double> threshold;
};

struct ScanMotif {
  std::int64_t channel = 0;
  /// The closest pair, then the others from the nearest on.
  std::vector<Stretch> occurrences;
  /// The correlation of the closest pair.
  double correlation = 0;
  /// The chance that linear noise with this series' spectrum holds so close a pair. Empty without
  /// surrogates, or if the window is too long for them.
  std::optional<double> p_value;
};

/// A point at which the series starts to repeat other shapes than before.
struct RegimeChange {
  std::int64_t channel = 0;
  std::int64_t row = 0;
  /// From 0 to 1: the share by which fewer matches reach across it than on either side.
  double strength = 0;
};

struct ScanResult {
  /// In samples.
  std::int64_t window = 0;
  /// The time from one sample to the next, if the series has times.
  std::optional<std::chrono::duration<double>> step;
  /// Why the window is what it is, as a phrase.
  std::string window_reason;
  /// Those that were scanned.
  std::vector<Channel> channels;
  /// With a baseline, its counterpart of each.
  std::vector<Channel> baseline_channels;
  /// With a baseline, the rate for which the thresholds were set.
  std::optional<double> false_alarm_rate;
  /// Distinct events, the most notable first.
  std::vector<Anomaly> anomalies;
  /// The closest pair first. They come from the channel that set the window.
  std::vector<ScanMotif> motifs;
  /// In the order of their rows.
  std::vector<RegimeChange> regime_changes;
  /// What was found in the data and what was done about it, a sentence each.
  std::vector<std::string> notes;
};

/// Finds what is unusual and what repeats in the columns of a table; docs/scanning.md says how. The
/// rows may be in any order, repeat a time or leave gaps, and the result still counts them as they
/// were given. Gaps and stuck runs go into the notes, after the table's own, and not into the
/// lists.
///
/// Throws InvalidArgument if an option is out of range, or if every column is constant or has too
/// few values for two windows.
KALTA_API ScanResult scan(const Table& table, const ScanOptions& options = {},
                          const Execution& execution = {});

/// The same, but anomalies are measured against data that is known to be good, and only those over
/// a threshold calibrated on it are reported. The baseline needs the same columns, by name or else
/// by position, the same sampling, and at least 10 windows of readings.
KALTA_API ScanResult scan(const Table& table, const Table& baseline,
                          const ScanOptions& options = {}, const Execution& execution = {});

/// The same for one evenly spaced series.
KALTA_API ScanResult scan(SeriesView series, const ScanOptions& options = {},
                          const Execution& execution = {});

/// The same for one series with a time for each row, or none at all.
KALTA_API ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options = {},
                          const Execution& execution = {});

}  // namespace kalta
