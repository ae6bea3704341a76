#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "detect/online/calendar_profile.hpp"
#include "detect/online/limit.hpp"
#include "detect/online/matcher.hpp"
#include "kalta/anomaly_kind.hpp"

namespace kalta::detect {

struct Reading {
  double value = 0;
  /// How many samples are missing before it.
  std::int64_t skipped = 0;
  /// On the local clock, or NaN without dates.
  double seconds = NAN;
  double step_seconds = NAN;
  /// The logarithm of how many samples may go by for each false alarm.
  double caution = 0;
};

/// What one sample showed.
struct Finding {
  enum class Change { none, begins, goes_on, ends };

  Change change = Change::none;
  /// Whether an event that was still fading ends here, as a much greater one begins.
  bool cuts_in = false;
  AnomalyKind kind = AnomalyKind::shape;
  /// Above 1 is unusual.
  double score = 0;
  double expected = 0;
  /// At a beginning, how many samples earlier the event started.
  std::int64_t lead = 0;
  /// At an end, whether the change has merely lasted long enough to count as normal.
  bool is_accepted = false;
};

/// Judges each sample of one series by those before it, and learns from it.
class OnlineDetector {
 public:
  /// The most samples by which an event may start before it shows.
  static constexpr std::int64_t longest_lead = 24;

  OnlineDetector() = default;
  OnlineDetector(std::int64_t history, std::int64_t window)
      : history_(history), window_(window), matcher_(history, window) {}

  Finding add(const Reading& reading);
  /// Learns from a sample that is known to be good.
  void add_good(const Reading& reading);
  /// From now on, what is normal stays as it is.
  void stop_learning();
  [[nodiscard]] bool is_judging() const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(history_, window_, count_, is_frozen_, is_bursty_, first_values_, origin_, unit_,
            resolution_, last_, run_, recent_, matcher_, calendar_, limits_, event_, onsets_,
            rising_);
  }

 private:
  /// The measures. Each of the first pairs is a value and its negative.
  enum Measure {
    high,
    low,
    short_high,
    short_low,
    long_high,
    long_low,
    jump,
    brief_shape,
    shape,
    long_shape,
    flat_run,
    calendar,
    measures
  };
  using Values = std::array<double, measures>;

  /// How far an event's samples go into what is normal.
  enum class Treatment { hidden, limited, learnt };

  struct Onset {
    std::int64_t sample;
    double seconds;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(sample, seconds);
    }
  };

  struct OpenEvent {
    bool is_open = false;
    bool is_flat = false;
    Treatment treatment = Treatment::hidden;
    std::int64_t age = 0;
    std::int64_t quiet = 0;
    double peak = 0;

    [[nodiscard]] bool is_hidden() const { return treatment == Treatment::hidden; }
    template <class Archive>
    void serialize(Archive& archive) {
      archive(is_open, is_flat, treatment, age, quiet, peak);
    }
  };

  [[nodiscard]] LimitRule rule_of(int measure, const Reading& reading) const;
  [[nodiscard]] double value_at(int measure, double score, const Reading& reading) const;
  [[nodiscard]] double resolution_of(int measure) const;
  /// Whether an event is open that is not to be learnt in full.
  [[nodiscard]] bool is_in_event() const;
  bool settle_scale(double value);
  void bridge(std::int64_t skipped);
  Values measure(double value, const Reading& reading, double& expected);
  void learn(double value, const Values& values, const Reading& reading, double expected);
  Treatment treatment_of_onset(const Reading& reading);
  Finding follow_event(const Values& scores, const Reading& reading);

  std::int64_t history_ = 0;
  std::int64_t window_ = 0;
  std::int64_t count_ = 0;
  bool is_frozen_ = false;
  /// Whether its past holds peaks that noise would not.
  bool is_bursty_ = false;
  /// Values are counted from `origin_` in `unit_`s, which the first ones settle.
  std::vector<double> first_values_;
  double origin_ = 0;
  double unit_ = 0;
  /// The least step between two values.
  double resolution_ = HUGE_VAL;
  double last_ = NAN;
  /// How often the last value has repeated, and the one before it if that run has just ended.
  std::int64_t run_ = 0;
  std::int64_t ended_run_ = 0;
  /// The latest values, the newest first.
  std::vector<double> recent_;
  Matcher matcher_;
  CalendarProfile calendar_;
  std::array<Limit, measures> limits_;
  OpenEvent event_;
  std::vector<Onset> onsets_;
  std::int64_t rising_ = 0;
};

}  // namespace kalta::detect
