#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace kalta::detect {

/// Expects each part of the day to be as it was in the weeks before. It works
/// on the means of slots of about half an hour, so its size does not depend on the step.
class CalendarProfile {
 public:
  /// Adds a sample at a time on the local clock. When it is the first of a slot, returns by how
  /// much the last few slots were above what was expected of them. Otherwise, and at first, it is
  /// NaN.
  double add(double seconds, double value, double step_seconds, bool learns);

  [[nodiscard]] std::int64_t slots_a_day() const { return slots_a_day_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slots_a_day_, slot_, sum_, count_, learns_slot_, means_, drifts_, lasting_);
  }

 private:
  static constexpr std::int64_t weeks_kept = 5;

  struct Drift {
    double offset = 0;
    std::int64_t slots = 0;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(offset, slots);
    }
  };

  double difference_from_earlier_weeks(double observed);
  float& mean_of(std::int64_t slot);

  std::int64_t slots_a_day_ = 0;
  std::int64_t slot_ = 0;
  double sum_ = 0;
  std::int64_t count_ = 0;
  bool learns_slot_ = true;
  /// A ring of the last weeks; NaN where there was no sample.
  std::vector<float> means_;
  /// How far the series has drifted from each of those weeks.
  std::array<Drift, weeks_kept> drifts_{};
  double lasting_ = 0;
};

}  // namespace kalta::detect
