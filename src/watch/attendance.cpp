#include "watch/attendance.hpp"

#include <algorithm>
#include <utility>

namespace kalta::watching {

void ActiveClock::advance_to(std::int64_t time) {
  const double step = std::exchange(has_started_, true) ? static_cast<double>(time) - latest_ : 0;
  // A late row does not turn the clock back, but after a stray time far ahead all rows are late.
  if (step >= 0 || -step > 1000 * pace_) latest_ = time;
  if (step <= 0) return;
  const double counted = pace_ > 0 ? std::min(step, 1.5 * pace_) : step;
  pace_ = std::max(0.99 * pace_, counted);
  active_ += counted;
}

void Presence::see(const Moment& moment, double now) {
  const double gap = readings++ > 0 ? now - last_seen : 0;
  last = moment;
  last_seen = now;
  if (gap <= 0) return;
  // A pause that recurs is learnt by and by, and one long outage is not.
  const double counted = is_regular() ? std::min(gap, 0.6 * allowance()) : gap;
  longest_gap = std::max(longest_gap * (1 - 1.0 / 4096), counted);
  usual_gap += (counted - usual_gap) / std::min<std::int64_t>(readings - 1, 64);
}

double Presence::allowance() const { return std::max(3 * longest_gap, 5.5 * usual_gap); }

double Presence::forgotten_at(double pace) const {
  constexpr double steps_to_forget = 1440;
  return missing_at() + steps_to_forget * (usual_gap > 0 ? usual_gap : pace);
}

}  // namespace kalta::watching
