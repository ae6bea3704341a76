#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/anomaly_kind.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

struct WatchOptions {
  /// As in ScanOptions. Without either, the window is chosen again until the history is full.
  std::optional<std::int64_t> window;
  std::optional<std::chrono::duration<double>> window_duration;
  /// How many past samples count as normal: at least 16 windows. The default is 64 windows, and at
  /// least 2048.
  std::optional<std::int64_t> history;
  /// The chance of a false alarm in as much normal data as the history, or the baseline, holds.
  double false_alarm_rate = 0.01;
};

struct WatchEvent {
  AnomalyKind kind = AnomalyKind::shape;
  /// The name of the column in which it stands out most.
  std::string channel;
  /// Its first row, counted from the first that was appended, and its rows so far.
  std::int64_t start = 0;
  std::int64_t length = 0;
  /// That of its first row, as format_time gives it, if the rows have times.
  std::optional<std::string> time;
  double score = 0;
  double threshold = 0;
  /// Whether it is reported before its end, since it has lasted four windows or the data ended.
  bool ongoing = false;
};

struct WatchResult {
  std::vector<WatchEvent> events;
  std::vector<std::string> notes;
};

/// Scores rows as they come, in bounded memory, against good data. Each event is
/// reported once, within two windows of its end, and the same however the rows are divided among
/// calls.
class KALTA_API Watch {
 public:
  /// Learns what is normal from the rows themselves, leaving out the events. It reports nothing in
  /// the first 12 windows. Throws InvalidArgument if an option is out of range.
  explicit Watch(const WatchOptions& options = {});
  /// Measures every row against `baseline`, which has the same columns.
  Watch(const Table& baseline, const WatchOptions& options, const Execution& execution = {});
  Watch(Watch&&) noexcept;
  Watch& operator=(Watch&&) noexcept;
  ~Watch();

  /// Takes the next rows, in the order of time. Every call must bring the same columns, which are
  /// paired by name, or by place if no name is shared.
  WatchResult append(const Table& rows, const Execution& execution = {});
  /// Scores the last rows, and reports an event that is still open.
  WatchResult finish(const Execution& execution = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kalta
