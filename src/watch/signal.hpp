#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "kalta/anomaly_kind.hpp"
#include "kalta/timeline.hpp"

namespace kalta::watching {

/// A row of all that were appended.
struct Moment {
  std::int64_t row = -1;
  /// In nanoseconds, or without times, the row again.
  std::int64_t time = 0;
  std::int64_t utc_offset = Timeline::no_zone;
};

/// What raised an event. Only events of one source form an incident.
enum class Source { detector, attendance, pattern, silence };

/// A change in what one series shows.
struct Signal {
  enum class Change { begins, goes_on, ends, is_accepted, is_forgotten };

  Change change = Change::begins;
  Source source = Source::detector;
  AnomalyKind kind = AnomalyKind::shape;
  std::int64_t series = 0;
  std::string name;
  /// The row that shows it, and for a beginning, the event's first.
  Moment now;
  Moment start;
  /// The series' usual time from one reading to the next.
  double step = 0;
  double score = 0;
  double threshold = 1;
  double expected = NAN;
  double observed = NAN;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(change, source, kind, series, name, now, start, step, score, threshold, expected,
            observed);
  }
};

}  // namespace kalta::watching
