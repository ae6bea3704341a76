#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/anomaly_kind.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

struct WatchOptions {
  /// The longest stretch whose shape is compared, in samples or in time. The default is 48 samples.
  std::optional<std::int64_t> window;
  std::optional<std::chrono::duration<double>> window_duration;
  /// How many past samples of each series are kept to compare with: at least 16 windows. The
  /// default is that, and at least 4096.
  std::optional<std::int64_t> history;
  /// The chance of a false alarm, in all series together, in as much noise as the history holds.
  double false_alarm_rate = 0.01;
  /// Also report each event when it ends.
  bool resolved = false;
  /// A stretch to report when it happens again. One column applies to every series, and each of
  /// several to the series of its name.
  std::optional<Table> pattern;
  /// The least correlation with it. A match must also be within three times its size.
  double pattern_match = 0.9;
};

/// A series' part in an event.
struct WatchContributor {
  std::string channel;
  /// The shares of an event's contributors add up to 1.
  double share = 0;
  /// On the row that showed it, or once the event has ended, on its most unusual row.
  double expected = 0;
  /// NaN where readings are missing.
  double observed = 0;
};

struct WatchEvent {
  AnomalyKind kind = AnomalyKind::shape;
  /// The series in which it stood out most at its onset.
  std::string channel;
  /// Its first row, counted from the first that was appended, and its rows so far.
  std::int64_t start = 0;
  std::int64_t length = 0;
  /// That of its first row, as format_time gives it, if the rows have times.
  std::optional<std::string> time;
  /// How many times as far from the usual as the limit is; for a pattern, the correlation.
  double score = 0;
  double threshold = 0;
  /// True at its onset, and false when it is reported as resolved.
  bool ongoing = false;
  /// The same in both reports, and whenever the same rows are watched again.
  std::string id;
  /// The greatest share first, up to 100.
  std::vector<WatchContributor> contributors;
  /// Whether it ended only in that the change has lasted long enough to count as normal.
  bool became_normal = false;
};

struct WatchResult {
  std::vector<WatchEvent> events;
  std::vector<std::string> notes;
};

/// Judges rows as they come, in bounded memory; docs/watching.md says how. Each event is reported
/// on the row that shows it, and the same however the rows are divided among calls. It runs on the
/// CPU, and throws DeviceUnavailable for a device that is not the CPU or "auto".
class KALTA_API Watch {
 public:
  /// The most series at one time. Further ones are left out, with a note.
  static constexpr std::int64_t most_series = 50'000;

  /// Learns what is normal from the rows themselves. It judges each series from about its
  /// hundredth reading. Throws InvalidArgument if an option is out of range.
  explicit Watch(const WatchOptions& options = {});
  /// Measures every row against `baseline`, which has the same columns.
  Watch(const Table& baseline, const WatchOptions& options, const Execution& execution = {});
  Watch(Watch&&) noexcept;
  Watch& operator=(Watch&&) noexcept;
  ~Watch();

  /// Takes the next rows, in the order of time, with or without ids. Every call must bring the same
  /// columns, which are paired by name, or by place if no name is shared.
  WatchResult append(const Table& rows, const Execution& execution = {});
  /// Reports an onset that is waiting for the other ids of its time. Call it when the rows pause.
  WatchResult flush();
  /// The same at the end of the rows. An event that is still open is not resolved.
  WatchResult finish(const Execution& execution = {});

  /// Reports that no rows come any more, which only the caller's clock can tell. The next row
  /// resolves that.
  WatchResult report_silence();
  /// The usual time between two rows of a series, once there is one.
  [[nodiscard]] std::optional<std::chrono::duration<double>> step() const;
  /// The onsets of the events that have not ended.
  [[nodiscard]] std::vector<WatchEvent> open_events() const;

  /// All that it has learnt and been given, with a format version and a checksum.
  [[nodiscard]] std::string save() const;
  /// Goes on exactly where the saved one was. Throws InvalidArgument if the bytes are damaged, or
  /// are not those of a watch, or come from a later Kalta.
  static Watch load(std::string_view saved);
  /// For a source that may start again further back: passes over rows until one is newer than the
  /// last that was appended.
  void skip_seen_rows();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kalta
