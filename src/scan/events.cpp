#include "scan/events.hpp"

#include <algorithm>

#include "mining/ranking.hpp"

namespace kalta::scanning {
namespace {

std::vector<std::int64_t> peaks_of(std::span<const double> scores, double least) {
  std::vector<std::int64_t> peaks;
  for (std::int64_t i = 0; i < std::ssize(scores); ++i) {
    const bool is_topped = (i > 0 && scores[i - 1] >= scores[i]) ||
                           (i + 1 < std::ssize(scores) && scores[i + 1] > scores[i]);
    if (scores[i] > least && !is_topped) peaks.push_back(i);
  }
  std::ranges::stable_sort(peaks, [&](auto a, auto b) { return scores[a] > scores[b]; });
  return peaks;
}

}  // namespace

mining::Run Event::extent(std::int64_t window) const {
  if (last - first < window) return {(first + last) / 2, window};
  return {first + window / 2, last - first + 1};
}

std::vector<Event> find_events(std::span<const double> scores, std::int64_t window, double least,
                               std::int64_t most) {
  const double median = mining::quantile(scores, 0.5);
  // Against a baseline, most of a series can be unusual.
  const double usual = least > 0 ? std::min(median, least) : median;
  mining::Vacancies samples(std::ssize(scores) + window - 1);
  const auto is_free = [&](std::int64_t start) { return samples.is_free(start + window / 2); };

  std::vector<Event> events;
  for (const std::int64_t peak : peaks_of(scores, least)) {
    if (std::ssize(events) == most) break;
    if (!is_free(peak)) continue;
    const double half = (scores[peak] + usual) / 2;
    Event event{peak, peak, peak};
    while (event.first > 0 && is_free(event.first) && scores[event.first - 1] > half) --event.first;
    while (event.last + 1 < std::ssize(scores) && is_free(event.last) &&
           scores[event.last + 1] > half) {
      ++event.last;
    }
    const mining::Run extent = event.extent(window);
    if (is_free(event.first) && is_free(event.last) && samples.is_free(extent.start) &&
        samples.is_free(extent.end() - 1)) {
      events.push_back(event);
      samples.take(extent.start, extent.end() - 1);
    } else {
      samples.take(event.first + window / 2, event.last + window / 2);
    }
  }
  return events;
}

}  // namespace kalta::scanning
