#include "detect/online/calendar_profile.hpp"

#include <algorithm>
#include <utility>

#include "detect/robust.hpp"

namespace kalta::detect {

float& CalendarProfile::mean_of(std::int64_t slot) {
  return means_[(slot % std::ssize(means_) + std::ssize(means_)) % std::ssize(means_)];
}

// Each earlier week has its own offset, so that drift is no difference. Of two weeks the nearer
// counts, so that one odd week has no echo.
double CalendarProfile::difference_from_earlier_weeks(double observed) {
  std::vector<double> differences;
  for (std::int64_t week = 0; week < weeks_kept; ++week) {
    const double difference = observed - mean_of(slot_ - 7 * (week + 1) * slots_a_day_);
    if (std::isnan(difference)) continue;
    Drift& drift = drifts_.at(week);
    if (drift.slots >= 4) differences.push_back(difference - drift.offset);
    drift.slots = std::min(drift.slots + 1, 2 * std::max<std::int64_t>(slots_a_day_, 7));
    drift.offset += (difference - drift.offset) / drift.slots;
  }
  if (differences.size() == 2)
    return std::ranges::min(differences, {}, [](double each) { return std::abs(each); });
  return median_in_place(differences);
}

double CalendarProfile::add(double seconds, double value, double step_seconds, bool learns) {
  constexpr double seconds_a_day = 86'400;
  if (slots_a_day_ == 0) {
    if (!(step_seconds > 0 && step_seconds < 1.5 * seconds_a_day)) return NAN;
    slots_a_day_ = std::clamp<std::int64_t>(std::llround(seconds_a_day / step_seconds), 1, 48);
    means_.assign(7 * weeks_kept * slots_a_day_, NAN);
  }
  // Samples that come a little early belong to the slot that they are meant for.
  const double slot_seconds = seconds_a_day / slots_a_day_;
  const auto slot = static_cast<std::int64_t>(
      std::floor((seconds + std::min(step_seconds, slot_seconds) / 4) / slot_seconds));
  double departure = NAN;
  learns_slot_ &= learns;
  if (slot != slot_ && count_ > 0) {
    const double observed = sum_ / count_;
    const bool is_filled = 2 * count_ * step_seconds >= slot_seconds;
    if (const double difference = is_filled ? difference_from_earlier_weeks(observed) : NAN;
        !std::isnan(difference))
      departure = lasting_ += (difference - lasting_) / 4;
    if (std::exchange(learns_slot_, learns)) {
      mean_of(slot_) = static_cast<float>(observed);
      for (std::int64_t empty = slot_ + 1; empty < slot && slot - slot_ < std::ssize(means_);
           ++empty)
        mean_of(empty) = NAN;
    }
    sum_ = 0;
    count_ = 0;
  }
  slot_ = slot;
  sum_ += value;
  ++count_;
  return departure;
}

}  // namespace kalta::detect
