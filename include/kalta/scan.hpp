#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/anomaly_kind.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/table.hpp"
#include "kalta/timeline.hpp"

namespace kalta {

struct ScanOptions {
  /// The length of the motifs in samples, and a period at which the series may repeat. Without it
  /// or `window_duration`, each motif finds its own. Anomalies are sought at all lengths.
  std::optional<std::int64_t> window;
  /// The window as a length of time, for a series with times.
  std::optional<std::chrono::duration<double>> window_duration;
  /// The most anomalies to report.
  std::int64_t top = 5;
  /// The most motifs to report.
  std::int64_t motifs = 3;
  /// How many random series the motifs are tested against. The least p-value is 1 / (this + 1).
  std::int64_t surrogates = 19;
  /// The chance, at most, that normal data yields any significant anomaly at all.
  double false_alarm_rate = 0.05;
  /// Scan each id of a table on its own. That happens anyway unless the ids are short stretches of
  /// one series. A table without ids is then refused.
  bool by_id = false;
  /// About how many seconds the joins may take one nominal core, whatever runs them. A longer
  /// series is matched more coarsely. Empty asks for the full scan.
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

/// One series of a table.
struct Channel {
  /// The column's name, after the id if there is one.
  std::string name;
  /// Its place in Table::columns.
  std::int64_t column = 0;
  /// Its place in Table::ids, if each id was scanned on its own.
  std::optional<std::int64_t> id;
};

/// A channel's part in an anomaly.
struct Contributor {
  /// A place in ScanResult::channels.
  std::int64_t channel = 0;
  /// The shares of an anomaly's contributors add up to 1.
  double share = 0;
  /// In the channel's own units: the means over a lasting shift, and otherwise the values where
  /// they differ most. For a counter, they are its rise from one sample to the next.
  double expected = 0;
  /// NaN where readings are missing.
  double observed = 0;
};

struct Anomaly {
  AnomalyKind kind = AnomalyKind::shape;
  /// A place in ScanResult::channels: the channel in which it stands out most.
  std::int64_t channel = 0;
  /// Its extent. Where rows are absent, these are the two on either side.
  Stretch rows;
  /// How far it stands out from the most unusual of the normal data. It is not a probability.
  double score = 0;
  /// The normal stretch that is most like it. With a baseline, these are rows of the baseline.
  Stretch nearest;
  /// The score that it had to exceed to be significant. A scan always sets it.
  std::optional<double> threshold;
  /// If not, it is merely among the least typical stretches of normal data.
  bool significant = false;
  /// The greatest share first.
  std::vector<Contributor> contributors;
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

/// A point from which the series behaves otherwise than before, for a long time.
struct RegimeChange {
  std::int64_t channel = 0;
  std::int64_t row = 0;
  /// How far apart the two regimes are, from 0 to 1.
  double strength = 0;
  /// What changes: "shape", "level", "spread" or "trend".
  std::string kind;
};

enum class Verdict {
  normal,      ///< Everything was examined, and no anomaly is significant.
  unusual,     ///< An anomaly is significant.
  incomplete,  ///< None is, but a part could not be examined.
};

/// Its name, such as "normal".
KALTA_API std::string_view to_string(Verdict verdict);

/// How unusual one channel is.
struct ChannelRank {
  std::int64_t channel = 0;
  /// That of its most notable event.
  double score = 0;
  /// How many of its events are significant.
  std::int64_t significant = 0;
};

struct ScanResult {
  Verdict verdict = Verdict::normal;
  /// The verdict in one sentence.
  std::string summary;
  /// How many anomalies are significant, listed or not.
  std::int64_t significant_count = 0;
  /// What could not be examined and why, a phrase each.
  std::vector<std::string> unexamined;
  /// The score over which an anomaly is significant.
  double threshold = 0;
  /// For each row as it was given; NaN if it has no reading that was examined. With one channel
  /// they are over the threshold in the significant anomalies, and nowhere else. Several add up in
  /// squares.
  std::vector<double> scores;
  /// All of `channels`, the most unusual first.
  std::vector<ChannelRank> ranking;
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
  /// The rate for which the threshold was set. A scan always sets it.
  std::optional<double> false_alarm_rate;
  /// Distinct events, the most notable first. With a baseline, only those that are significant.
  std::vector<Anomaly> anomalies;
  /// The best first, from the channel that set the window. Those that noise explains in full, with
  /// a p-value of 1, are left out.
  std::vector<ScanMotif> motifs;
  /// In the order of their rows.
  std::vector<RegimeChange> regime_changes;
  /// What was found in the data and what was done about it, a sentence each.
  std::vector<std::string> notes;
};

/// Finds what is unusual and what repeats in the columns of a table; docs/scanning.md says how. The
/// rows may be in any order, repeat a time or leave gaps, and the result still counts them as they
/// were given. The result depends on neither the device nor the threads.
///
/// Throws InvalidArgument if an option is out of range, or if every column is constant or has too
/// few values for two windows.
KALTA_API ScanResult scan(const Table& table, const ScanOptions& options = {},
                          const Execution& execution = {});

/// The same, but what is normal is learnt from data that is known to be good, and only significant
/// anomalies are listed. The baseline needs the same columns, by name or else by position, and the
/// same sampling. If a window is given, it needs 10 windows of readings.
KALTA_API ScanResult scan(const Table& table, const Table& baseline,
                          const ScanOptions& options = {}, const Execution& execution = {});

/// The same for one evenly spaced series.
KALTA_API ScanResult scan(SeriesView series, const ScanOptions& options = {},
                          const Execution& execution = {});

/// The same for one series with a time for each row, or none at all.
KALTA_API ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options = {},
                          const Execution& execution = {});

}  // namespace kalta
