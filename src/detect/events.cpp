#include "detect/events.hpp"

#include <algorithm>
#include <map>
#include <queue>

#include "detect/extent.hpp"

namespace kalta::detect {
namespace {

// Less than this is the ranking of rounding errors.
constexpr double least_score = 0.02;

/// Yields the peaks of the evidence, the highest first, while that evidence is being cleared.
class PeakQueue {
 public:
  explicit PeakQueue(const Evidence& evidence) : evidence_(evidence) {
    const std::vector<float> scores = evidence.scores();
    const std::vector<float>& singles = evidence.layers().front().cells;
    for (std::int64_t i = 0; i < std::ssize(scores); ++i) {
      // No window has cells of under two samples.
      if (scores[i] > least_score && (i % 2 == 0 || singles[i] > singles[i - 1]))
        queue_.emplace(scores[i], -i);
    }
  }

  /// The highest score and its sample, if it is over `least`.
  std::optional<std::pair<double, std::int64_t>> pop(double least) {
    while (!queue_.empty() && queue_.top().first > least) {
      const auto [known, negated] = queue_.top();
      queue_.pop();
      const auto score = static_cast<float>(evidence_.score(-negated));
      if (score >= known) return std::pair(score, -negated);
      if (score > least_score) queue_.emplace(score, negated);
    }
    return std::nullopt;
  }

 private:
  const Evidence& evidence_;
  /// Samples are negated, so that a tie goes to the earlier.
  std::priority_queue<std::pair<float, std::int64_t>> queue_;
};

/// Events in the order of their samples. One that is added joins those that it continues.
class EventList {
 public:
  EventList(const Locator& locator, double threshold, std::int64_t cycle)
      : locator_(locator), threshold_(threshold), cycle_(cycle) {}

  /// Returns the samples that are now explained.
  Run add(Event event) {
    locator_.describe(event);
    for (auto other = continued_by(event); other != events_.end(); other = continued_by(event)) {
      const Event known = other->second;
      // A faint echo of an event does not widen it.
      const bool carries_it_on = event.samples.length > event.window && known.score > threshold_;
      if (event.score < (carries_it_on ? share_of_a_suspect : 1) * threshold_) return event.samples;
      events_.erase(other);
      const Event& longer = event.samples.length > known.samples.length ? event : known;
      event = {.samples = hull(event.samples, known.samples),
               .kind = longer.kind,
               .score = std::max(event.score, known.score),
               .blur = longer.blur,
               .window = longer.window};
    }
    events_.emplace(event.samples.start, event);
    return event.samples;
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(events_); }

  [[nodiscard]] std::vector<Event> described() const {
    std::vector<Event> all;
    for (const auto& [start, event] : events_) locator_.describe(all.emplace_back(event));
    return all;
  }

 private:
  [[nodiscard]] bool are_one(const Event& a, const Event& b) const {
    const auto [shorter, longer] = std::minmax({a.samples.length, b.samples.length});
    // The windows next to an event were cleared with it, which leaves a hole of their length.
    std::int64_t slack = std::max<std::int64_t>(
        {2 * std::max(a.window, b.window), shorter / 2, std::min(longer / 8, 4 * shorter)});
    // A cycle that is out of shape shows most where it starts and ends.
    if (a.kind == AnomalyKind::shape && b.kind == AnomalyKind::shape)
      slack = std::max(slack, std::min(cycle_, 8 * longer));
    return distance_between(a.samples, b.samples) <= slack;
  }

  std::map<std::int64_t, Event>::iterator continued_by(const Event& event) {
    const auto next = events_.lower_bound(event.samples.start);
    if (next != events_.begin() && are_one(std::prev(next)->second, event)) return std::prev(next);
    return next != events_.end() && are_one(next->second, event) ? next : events_.end();
  }

  const Locator& locator_;
  double threshold_;
  std::int64_t cycle_;
  std::map<std::int64_t, Event> events_;
};

}  // namespace

std::vector<Event> find_events(Evidence& evidence, const Subject& subject, double threshold,
                               std::int64_t spare, std::int64_t cycle) {
  const Locator locator(subject, threshold);
  EventList list(locator, threshold, cycle);
  Evidence rest = evidence;
  PeakQueue peaks(rest);
  const auto take_over = [&](double least, std::int64_t enough) {
    while (list.size() < enough) {
      const auto peak = peaks.pop(least);
      if (!peak) return;
      const Event event = locator.locate(rest, peak->second, peak->first);
      rest.clear(event.samples);
      rest.clear(list.add(event));
    }
  };
  const std::int64_t all = subject.series.size();
  take_over(threshold, all);
  const std::int64_t significant = list.size();
  take_over(share_of_a_suspect * threshold, all);
  take_over(least_score, significant + std::min(spare, all));

  std::vector<Event> events = list.described();
  for (const Event& event : events) {
    if (event.score > threshold) evidence.clear(event.samples);
  }
  return events;
}

}  // namespace kalta::detect
