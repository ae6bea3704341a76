#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detect/online/online_detector.hpp"
#include "watch/attendance.hpp"
#include "watch/pattern.hpp"
#include "watch/signal.hpp"

namespace kalta::watching {

/// What all series of a watch share.
struct Settings {
  std::int64_t window = 0;
  /// If positive, it takes the place of `window`.
  double window_seconds = 0;
  /// 0 for the default.
  std::int64_t history = 0;
  double false_alarm_rate = 0;
  bool reports_ends = false;
  std::vector<Pattern> patterns;
  double pattern_match = 0;
  bool has_times = false;
  bool has_dates = false;

  [[nodiscard]] std::int64_t history_for(std::int64_t own_window) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(window, window_seconds, history, false_alarm_rate, reports_ends, patterns,
            pattern_match, has_times, has_dates);
  }
};

/// One series: a column, of one id if there are ids.
class Channel {
 public:
  /// A reading that waits to be judged, and how many series there were when it came.
  struct Sample {
    Moment moment;
    double value;
    std::int64_t series_count;
  };

  std::int64_t number = 0;
  std::string id;
  std::int64_t column = 0;
  std::string name;
  /// Its place among the patterns, or -1.
  std::int64_t pattern = -1;
  Presence presence;
  std::vector<Sample> waiting;

  /// Judges those that wait. Channels may do so side by side.
  std::vector<Signal> judge(const Settings& settings);
  /// Takes those that wait as all that is normal.
  void adopt_as_baseline(const Settings& settings);

  [[nodiscard]] bool is_judging() const { return detector_ && detector_->is_judging(); }
  /// In the unit of the moments' times; 0 while it is not known.
  [[nodiscard]] double step() const { return step_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, id, column, name, pattern, presence, detector_, history_, gaps_, step_,
            moments_, values_, best_match_, match_rest_);
  }

 private:
  std::optional<detect::Reading> prepare(const Sample& sample, const Settings& settings,
                                         std::int64_t history = 0);
  void look_for_pattern(const Sample& sample, bool follows_on, const Settings& settings,
                        std::vector<Signal>& signals);
  [[nodiscard]] Moment moment_before(std::int64_t samples) const;

  std::optional<detect::OnlineDetector> detector_;
  std::int64_t history_ = 0;
  /// The latest times from one reading to the next, and their median.
  std::vector<double> gaps_;
  double step_ = 0;
  /// Those of the latest readings, the newest last. Values are kept only for a pattern.
  std::vector<Moment> moments_;
  std::vector<double> values_;
  /// The correlation of the sample before, if that was a match that may still improve.
  double best_match_ = 0;
  std::int64_t match_rest_ = 0;
};

}  // namespace kalta::watching
