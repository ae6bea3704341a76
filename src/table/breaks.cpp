#include "table/breaks.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "table/cells/calendar.hpp"
#include "table/grid.hpp"

namespace kalta::tables {
namespace {

constexpr double day_length = nanoseconds_per_day;

struct Pause {
  std::int64_t position;
  /// The times of the rows on either side.
  double start;
  double end;
  bool is_closure = false;

  [[nodiscard]] double length() const { return end - start; }
};

/// Times within a period, such as times of day.
class Phases {
 public:
  Phases(const std::vector<Pause*>& pauses, double Pause::*time, double period) : period_(period) {
    for (const Pause* pause : pauses) phases_.push_back(phase_of(pause->*time));
    std::ranges::sort(phases_);
  }

  [[nodiscard]] std::int64_t count_near(double time, double tolerance) const {
    std::int64_t count = 0;
    for (const double turn : {-period_, 0.0, period_}) {
      const double phase = phase_of(time) + turn;
      count += std::ranges::upper_bound(phases_, phase + tolerance) -
               std::ranges::lower_bound(phases_, phase - tolerance);
    }
    return count;
  }

 private:
  [[nodiscard]] double phase_of(double time) const {
    return time - period_ * std::floor(time / period_);
  }

  double period_;
  std::vector<double> phases_;
};

// It leaves room for a change of the clocks in a pause of a night or more.
double tolerance_for(const Pause& pause) { return std::min(pause.length() / 8, day_length / 16); }

// Marks the pauses that start and end at about the same time in most periods, and returns them.
std::vector<Pause*> mark_recurring(std::vector<Pause>& pauses, double period, double span) {
  constexpr double longest_closure = 6.5 * day_length;
  std::vector<Pause*> fitting;
  for (Pause& pause : pauses) {
    if (pause.length() >= period / 48 && pause.length() < std::min(period, longest_closure))
      fitting.push_back(&pause);
  }
  const Phases starts(fitting, &Pause::start, period);
  const Phases ends(fitting, &Pause::end, period);
  std::erase_if(fitting, [&](const Pause* pause) {
    const double needed =
        std::max(0.6 * std::floor(span / period), pause->length() >= period / 4 ? 2.0 : 3.0);
    const double tolerance = tolerance_for(*pause);
    return std::min(starts.count_near(pause->start, tolerance),
                    ends.count_near(pause->end, tolerance)) < needed;
  });
  for (Pause* pause : fitting) pause->is_closure = true;
  return fitting;
}

// Where each week closes, a few whole days more or elsewhere are a holiday.
void mark_holidays(std::vector<Pause>& pauses, const std::vector<Pause*>& weekly) {
  const Phases starts(weekly, &Pause::start, day_length);
  const Phases ends(weekly, &Pause::end, day_length);
  for (Pause& pause : pauses) {
    const double tolerance = tolerance_for(pause);
    pause.is_closure |= pause.length() > day_length && pause.length() < 5.5 * day_length &&
                        starts.count_near(pause.start, tolerance) > 0 &&
                        ends.count_near(pause.end, tolerance) > 0;
  }
}

void mark_pauses_between_bursts(std::vector<Pause>& pauses, double span) {
  std::vector<double> spacings;
  std::vector<double> lengths;
  for (std::size_t i = 1; i < pauses.size(); ++i) {
    spacings.push_back(pauses[i].end - pauses[i - 1].end);
    lengths.push_back(pauses[i].length());
  }
  const double period = detail::quantile(spacings, 0.5);
  const double length = detail::quantile(lengths, 0.5);
  const auto even = std::ranges::count_if(
      spacings, [&](double each) { return std::abs(each - period) < period / 10; });
  if (even < 3 || (even + 2) * period < 0.7 * span || length < period / 4) return;
  for (Pause& pause : pauses) pause.is_closure |= std::abs(pause.length() - length) < length / 4;
}

}  // namespace

Breaks find_breaks(std::span<const std::int64_t> times, std::span<const std::int64_t> clock) {
  const auto size = std::ssize(times);
  const auto step_to = [&](std::int64_t i) { return interval(times[i - 1], times[i]); };
  std::vector<double> steps;
  for (std::int64_t i = 1; i < size; ++i) {
    if (times[i] != times[i - 1]) steps.push_back(step_to(i));
  }
  Breaks breaks{.repeats = std::max<std::int64_t>(size - 1, 0) - std::ssize(steps)};
  if (steps.empty()) return breaks;
  const double usual = usual_step(steps);
  const auto like_usual = std::ranges::count_if(
      steps, [&](double step) { return std::abs(step - usual) <= usual / 3; });
  breaks.is_steady = like_usual >= 0.6 * steps.size();
  const double shortest_pause = breaks.is_steady ? 1.5 * usual : 4 * detail::quantile(steps, 0.95);

  std::vector<Pause> pauses;
  double paused = 0;
  for (std::int64_t i = 1; i < size; ++i) {
    if (step_to(i) < shortest_pause) continue;
    // A row that is merely late or early makes the step beside it short.
    const auto shortfall = [&](std::int64_t k) {
      return k > 0 && k < size && step_to(k) > 0 ? std::max(usual - step_to(k), 0.0) : 0;
    };
    if (breaks.is_steady && step_to(i) - shortfall(i - 1) - shortfall(i + 1) < shortest_pause)
      continue;
    const double end = clock.empty() ? interval(times.front(), times[i]) : clock[i];
    pauses.push_back({i, end - step_to(i), end});
    paused += step_to(i);
  }
  const double span = interval(times.front(), times.back());
  breaks.step = breaks.is_steady && 3 * breaks.repeats < size
                    ? usual
                    : (span - paused) / (size - 1 - std::ssize(pauses));

  if (!clock.empty()) {
    mark_recurring(pauses, day_length, span);
    mark_holidays(pauses, mark_recurring(pauses, 7 * day_length, span));
  }
  mark_pauses_between_bursts(pauses, span);
  for (const Pause& pause : pauses)
    (pause.is_closure ? breaks.closures : breaks.holes).push_back(pause.position);
  return breaks;
}

}  // namespace kalta::tables
