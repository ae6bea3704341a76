#include "detect/online/online_detector.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t short_mean = 8;
constexpr std::int64_t long_mean = 32;
constexpr std::int64_t samples_before_judging = 96;
constexpr double highest_score = 1e6;
constexpr std::int64_t longest_bridge = 4;
/// So many peaks that noise would not have show that the tail of noise does not apply.
constexpr std::int64_t fewest_bursts = 5;
/// A change that lasts so many windows is the new normal.
constexpr std::int64_t windows_to_accept = 4;
/// Until then, an event is as likely the first turn of a cycle.
constexpr std::int64_t samples_before_hiding = 300;

}  // namespace

LimitRule OnlineDetector::rule_of(int measure, const Reading& reading) const {
  // Records outlast a week, so that a weekend is not news each time.
  const double two_weeks = std::isnan(reading.seconds) ? 0 : 15 * 86'400 / reading.step_seconds;
  const auto memory = static_cast<std::int64_t>(std::fmax(2 * history_, std::fmin(two_weeks, 1e7)));
  switch (measure) {
    case high:
    case low:
      return {1, 0.05, false, memory};
    case short_high:
    case short_low:
      return {short_mean, 0.05, false, memory};
    case long_high:
    case long_low:
      return {long_mean, 0.05, false, memory};
    case jump:
      return {1, 0.5, false, memory};
    case flat_run:
      return {1, 1, false, memory};
    case calendar:
      return {8, 0.3, false, std::max<std::int64_t>(70 * calendar_.slots_a_day(), 512)};
    default:
      return {matcher_.length_of(measure - brief_shape) / 2, measure == brief_shape ? 0.4 : 0.15,
              true, memory};
  }
}

double OnlineDetector::resolution_of(int measure) const {
  if (measure == flat_run) return 5;
  const double rounding = 1e-6 * (std::abs(last_) + 1) + 1e-14 * std::abs(origin_) / unit_;
  const double step = resolution_ == HUGE_VAL ? 0 : resolution_;
  return std::fmax(rounding, measure <= low || measure == jump ? step : step / 3);
}

double OnlineDetector::value_at(int measure, double score, const Reading& reading) const {
  // A series that has always been flat cannot freeze.
  if (measure == flat_run && resolution_ == HUGE_VAL) return NAN;
  const double floor = measure <= long_low ? -limits_[measure ^ 1].usual() : 0;
  const double spreads = reading.caution * (is_bursty_ ? 0.17 : 0.5);
  return limits_[measure].value_at(score, rule_of(measure, reading), spreads, floor,
                                   resolution_of(measure));
}

bool OnlineDetector::is_in_event() const {
  return event_.is_open && event_.treatment != Treatment::learnt &&
         event_.age < windows_to_accept * window_;
}

bool OnlineDetector::is_judging() const { return count_ >= samples_before_judging || is_frozen_; }

bool OnlineDetector::settle_scale(double value) {
  if (unit_ > 0) return true;
  first_values_.push_back(value);
  if (first_values_.size() < 9) return false;
  Sample sample(first_values_);
  origin_ = sample.median();
  for (const double unit : {sample.deviation(0.5), std::abs(origin_), 1.0}) {
    if (unit_ == 0 && std::isnormal(unit)) unit_ = unit;
  }
  first_values_ = {};
  return true;
}

// A few missing samples are taken to be as expected, which keeps the phase of a cycle.
void OnlineDetector::bridge(std::int64_t skipped) {
  if (skipped > longest_bridge) {
    matcher_.break_off();
    recent_.clear();
    last_ = NAN;
    return;
  }
  for (std::int64_t i = 0; i < skipped && matcher_.size() > 0; ++i) {
    const float expected = matcher_.forecast();
    matcher_.compare(expected, HUGE_VALF);
    matcher_.remember(is_frozen_ ? matcher_.at_lag(matcher_.size()) : expected);
  }
}

OnlineDetector::Values OnlineDetector::measure(double value, const Reading& reading,
                                               double& expected) {
  Values values;
  values.fill(NAN);
  values[high] = value;
  values[low] = -value;
  values[jump] = std::abs(value - last_) / (reading.skipped + 1);
  ended_run_ = value == last_ ? 0 : run_;
  run_ = value == last_ ? run_ + 1 : 0;
  values[flat_run] = run_;

  // A wild value is an event of its own, and must not prolong that through the slower measures.
  const double drawn_in =
      std::fmax(std::fmin(value, value_at(high, 2, reading)), -value_at(low, 2, reading));
  recent_.insert(recent_.begin(), drawn_in);
  if (std::ssize(recent_) > long_mean) recent_.pop_back();
  for (const auto& [place, length] : {std::pair(short_high, short_mean), {long_high, long_mean}}) {
    if (std::ssize(recent_) < length) continue;
    values[place] = std::accumulate(recent_.begin(), recent_.begin() + length, 0.0) / length;
    values[place + 1] = -values[place];
  }
  expected = matcher_.size() > 0 ? matcher_.forecast() : value;
  const double largest = std::fmin(value_at(brief_shape, 4, reading), HUGE_VAL);
  std::ranges::copy(matcher_.compare(value, largest), values.begin() + brief_shape);
  if (!std::isnan(reading.seconds) && count_ > long_mean)
    values[calendar] = std::abs(calendar_.add(reading.seconds, drawn_in, reading.step_seconds,
                                              !is_frozen_ && !is_in_event()));
  return values;
}

// In a clean series an event is kept out of what is normal, so that it is reported when it comes
// again. In one that has bursts anyway, it raises the limits, though not so far as to blind them.
void OnlineDetector::learn(double value, const Values& values, const Reading& reading,
                           double expected) {
  const bool is_event = is_in_event();
  const bool is_odd = is_event && event_.is_hidden() && event_.quiet == 0 &&
                      !(std::abs(value - expected) < 1.5 * value_at(long_shape, 1, reading));
  matcher_.remember(is_odd ? expected : value);
  std::int64_t bursts = 0;
  for (int i = 0; i < measures; ++i) {
    const bool is_limited =
        is_event || (event_.is_open && event_.treatment != Treatment::learnt && i > long_low);
    double most = is_limited ? value_at(i, 2.5, reading) : NAN;
    if (!std::isnan(most) && event_.is_hidden()) most = limits_[i].record();
    // A run counts once it is over, or it would raise its own limit as it grows.
    const double own = i == flat_run ? ended_run_ : values[i];
    limits_[i].learn(own > most ? most : own, rule_of(i, reading),
                     event_.is_open && event_.is_hidden(), resolution_of(i));
    bursts += limits_[i].bursts();
  }
  is_bursty_ = bursts >= fewest_bursts;
  if (value != last_ && !event_.is_open)
    resolution_ = std::fmin(resolution_, std::abs(value - last_));
}

// What comes every day or week at one time is a habit, and is learnt in full.
OnlineDetector::Treatment OnlineDetector::treatment_of_onset(const Reading& reading) {
  constexpr std::size_t onsets_kept = 16;
  const bool is_habit = std::ranges::any_of(onsets_, [&](const Onset& earlier) {
    const double since = reading.seconds - earlier.seconds;
    return std::min(std::abs(since - 86'400), std::abs(since - 7 * 86'400)) <=
           std::min(2 * reading.step_seconds, 1800.0);
  });
  const bool is_frequent =
      onsets_.size() == onsets_kept && count_ - onsets_.front().sample < 2 * history_;
  if (onsets_.size() == onsets_kept) onsets_.erase(onsets_.begin());
  onsets_.push_back({count_, reading.seconds});
  if (is_habit) return Treatment::learnt;
  return is_bursty_ || is_frequent || count_ < samples_before_hiding ? Treatment::limited
                                                                     : Treatment::hidden;
}

Finding OnlineDetector::follow_event(const Values& scores, const Reading& reading) {
  const auto worst = std::ranges::max_element(scores) - scores.begin();
  const double quick = std::max({scores[high], scores[low], scores[jump], scores[brief_shape]});
  Finding finding{.score = std::min(scores[worst], highest_score)};
  finding.kind = worst == flat_run                        ? AnomalyKind::stuck
                 : worst == jump                          ? AnomalyKind::spike
                 : worst <= long_low || worst == calendar ? AnomalyKind::level
                                                          : AnomalyKind::shape;
  // Whether a value out of its range is a spike or a step, only later ones can tell.
  if (scores[high] > 1 || scores[low] > 1) finding.kind = AnomalyKind::level;
  if (reading.value == 0 && (scores[low] > 1 || worst == flat_run) && origin_ > 0)
    finding.kind = AnomalyKind::outage;
  const std::int64_t lead =
      std::exchange(rising_, finding.score > 0.6 ? std::min(rising_ + 1, longest_lead) : 0);

  finding.cuts_in =
      event_.is_open && event_.quiet > 8 && quick > (event_.is_hidden() ? 2 : 3 * event_.peak);
  if (finding.score > 1 && (!event_.is_open || finding.cuts_in)) {
    event_ = {.is_open = true, .treatment = treatment_of_onset(reading), .peak = finding.score};
    finding.change = Finding::Change::begins;
    finding.lead = worst == flat_run ? std::min(run_, longest_lead) : quick > 2 ? 0 : lead;
    return finding;
  }
  if (!event_.is_open) return finding;
  ++event_.age;
  event_.peak = std::max(event_.peak, finding.score);
  // What has frozen is not well until it moves, however normal its value has become.
  event_.is_flat = run_ > 0 && (event_.is_flat || scores[flat_run] > 1);
  event_.quiet = finding.score > 1 || event_.is_flat ? 0 : event_.quiet + 1;
  if (event_.quiet == 0) finding.change = Finding::Change::goes_on;
  if (event_.quiet >= (event_.is_hidden() ? 24 : 40)) {
    event_.is_open = false;
    finding.change = Finding::Change::ends;
    finding.is_accepted = !is_frozen_ && event_.age - event_.quiet >= windows_to_accept * window_;
  }
  return finding;
}

Finding OnlineDetector::add(const Reading& reading) {
  if (!settle_scale(reading.value)) return {};
  const double value = std::clamp((reading.value - origin_) / unit_, -1e15, 1e15);
  // What has frozen shows nothing of what is normal, however long it lasts.
  const bool is_paused = event_.is_flat && event_.treatment != Treatment::learnt;
  if (is_paused && value == last_) {
    ++run_;
    return {.change = Finding::Change::goes_on};
  }
  bridge(is_paused ? longest_bridge + 1 : reading.skipped);
  double expected = 0;
  const Values values = measure(value, reading, expected);
  Values scores{};
  for (int i = 0; i < measures && is_judging(); ++i) {
    const double usual = limits_[i].usual();
    if (values[i] > usual)
      scores[i] = std::fmax((values[i] - usual) / (value_at(i, 1, reading) - usual), 0);
  }
  Finding finding = follow_event(scores, reading);
  finding.expected = origin_ + unit_ * expected;
  if (is_frozen_) {
    // The oldest sample comes round again, which keeps each lag on its stretch.
    matcher_.remember(matcher_.at_lag(matcher_.size()));
  } else {
    learn(value, values, reading, expected);
  }
  last_ = value;
  ++count_;
  return finding;
}

void OnlineDetector::add_good(const Reading& reading) {
  if (!settle_scale(reading.value)) return;
  const double value = std::clamp((reading.value - origin_) / unit_, -1e15, 1e15);
  bridge(reading.skipped);
  double expected = 0;
  learn(value, measure(value, reading, expected), reading, expected);
  last_ = value;
  ++count_;
}

void OnlineDetector::stop_learning() {
  is_frozen_ = true;
  matcher_.stop_growing();
  bridge(std::numeric_limits<std::int64_t>::max());
}

}  // namespace kalta::detect
