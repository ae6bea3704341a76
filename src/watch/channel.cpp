#include "watch/channel.hpp"

#include <algorithm>
#include <utility>

#include "detect/robust.hpp"

namespace kalta::watching {
namespace {

constexpr std::size_t gaps_kept = 9;

// Dropping many at once keeps the cost of each small.
template <class T>
void push_bounded(std::vector<T>& values, T value, std::size_t needed) {
  if (values.size() >= 2 * needed) values.erase(values.begin(), values.end() - needed);
  values.push_back(value);
}

}  // namespace

std::int64_t Settings::history_for(std::int64_t own_window) const {
  return history > 0 ? history : std::max<std::int64_t>(16 * own_window, 4096);
}

Moment Channel::moment_before(std::int64_t samples) const {
  return moments_[std::max<std::int64_t>(std::ssize(moments_) - 1 - samples, 0)];
}

// Nothing while the step, which a window in time needs, is not known.
std::optional<detect::Reading> Channel::prepare(const Sample& sample, const Settings& settings,
                                                std::int64_t history) {
  const Moment& now = sample.moment;
  const double gap = moments_.empty() ? 0 : static_cast<double>(now.time) - moments_.back().time;
  if (gap > 0) {
    if (gaps_.size() == gaps_kept) gaps_.erase(gaps_.begin());
    gaps_.push_back(gap);
    if (gap != step_) step_ = detect::Sample(gaps_).quantile(0.4);
  }
  const std::size_t pattern_length = pattern < 0 ? 0 : settings.patterns[pattern].shape.size();
  push_bounded(moments_, now,
               std::max<std::size_t>(detect::OnlineDetector::longest_lead, pattern_length) + 1);
  if (!detector_) {
    if (settings.window_seconds > 0 && gaps_.size() < gaps_kept) return std::nullopt;
    const double longest = settings.history > 0 ? settings.history / 16.0 : 1 << 20;
    const std::int64_t window =
        settings.window_seconds > 0
            ? std::llround(std::clamp(1e9 * settings.window_seconds / step_, 3.0, longest))
            : settings.window;
    history_ = history > 0 ? history : settings.history_for(window);
    detector_.emplace(history_, window);
  }
  detect::Reading reading{
      .value = sample.value,
      .caution = std::log(history_ * sample.series_count / settings.false_alarm_rate)};
  // A gap that is only somewhat long may be a late reading, and without times, ids take no even
  // turns.
  if (gap > 1.6 * step_ && (settings.has_times || id.empty()))
    reading.skipped = std::llround(std::min(gap / step_, 1e9)) - 1;
  if (settings.has_dates && step_ > 0) {
    reading.seconds =
        now.time / 1e9 + (now.utc_offset == Timeline::no_zone ? 0 : 60.0 * now.utc_offset);
    reading.step_seconds = step_ / 1e9;
  }
  return reading;
}

std::vector<Signal> Channel::judge(const Settings& settings) {
  using Change = detect::Finding::Change;
  std::vector<Signal> signals;
  for (const Sample& sample : std::exchange(waiting, {})) {
    const std::optional<detect::Reading> reading = prepare(sample, settings);
    if (!reading) continue;
    if (pattern >= 0) look_for_pattern(sample, reading->skipped == 0, settings, signals);
    const detect::Finding finding = detector_->add(*reading);
    if (finding.change == Change::none) continue;
    Signal signal{Signal::Change::ends,
                  Source::detector,
                  finding.kind,
                  number,
                  name,
                  sample.moment,
                  moment_before(finding.lead),
                  step_,
                  finding.score,
                  1,
                  finding.expected,
                  sample.value};
    if (finding.cuts_in) signals.push_back(signal);
    if (finding.is_accepted) signal.change = Signal::Change::is_accepted;
    if (finding.change != Change::ends)
      signal.change =
          finding.change == Change::begins ? Signal::Change::begins : Signal::Change::goes_on;
    signals.push_back(std::move(signal));
  }
  return signals;
}

// A match is reported on the row after its best, and the next must not overlap it by half.
void Channel::look_for_pattern(const Sample& sample, bool follows_on, const Settings& settings,
                               std::vector<Signal>& signals) {
  const Pattern& wanted = settings.patterns[pattern];
  const auto length = std::ssize(wanted.shape);
  const double last_value = values_.empty() ? NAN : values_.back();
  if (!follows_on) values_.clear();
  push_bounded(values_, sample.value, length);
  const bool may_match = --match_rest_ <= 0 && std::ssize(values_) >= length;
  const double match = may_match ? wanted.match(std::span(values_).last(length)) : 0;
  if (best_match_ > 0 && match <= best_match_) {
    Signal signal{Signal::Change::begins,
                  Source::pattern,
                  AnomalyKind::pattern,
                  number,
                  name,
                  sample.moment,
                  moment_before(length),
                  step_,
                  best_match_,
                  settings.pattern_match,
                  wanted.last_value,
                  last_value};
    signals.push_back(signal);
    signal.change = Signal::Change::ends;
    signals.push_back(signal);
    match_rest_ = length / 2;
  }
  best_match_ = match_rest_ <= 0 && match >= settings.pattern_match ? match : 0;
}

void Channel::adopt_as_baseline(const Settings& settings) {
  constexpr std::int64_t longest_baseline = 1 << 15;
  const std::int64_t history = std::min(std::ssize(waiting), longest_baseline);
  // The limits reach further back than the shapes do.
  const std::vector<Sample> samples = std::exchange(waiting, {});
  for (const Sample& sample : std::span(samples).last(std::min(std::ssize(samples), 2 * history))) {
    if (const auto reading = prepare(sample, settings, history)) detector_->add_good(*reading);
  }
  if (detector_) detector_->stop_learning();
  moments_.clear();
}

}  // namespace kalta::watching
