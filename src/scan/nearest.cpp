#include "scan/nearest.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "detect/robust.hpp"
#include "kalta/search.hpp"

namespace kalta::scanning {
namespace {

constexpr std::int64_t samples_searched = 1 << 15;
// A spike is matched by what surrounds it.
constexpr std::int64_t shortest_query = 17;
constexpr std::int64_t longest_query = samples_searched / 8;

}  // namespace

std::int64_t nearest_normal(const detect::Channel& channel, const detect::Event& event,
                            double threshold) {
  const detect::Series& series = channel.series;
  const detect::Series& reference = channel.reference();
  const std::int64_t count = std::min(samples_searched, reference.size());
  const std::int64_t first =
      channel.baseline
          ? reference.size() - count
          : std::clamp<std::int64_t>(event.samples.start - count / 2, 0, reference.size() - count);
  std::vector<double> normal(reference.values.begin() + first,
                             reference.values.begin() + first + count);
  detect::bridge_gaps(normal, 8);
  const auto withhold = [&](detect::Run run) {
    const auto place = [&](std::int64_t sample) {
      return normal.begin() + std::clamp<std::int64_t>(sample - first, 0, count);
    };
    std::fill(place(run.start), place(run.end()), NAN);
  };
  if (!channel.baseline) {
    withhold(event.samples);
    for (const detect::Event& other : channel.findings.events) {
      if (other.score > threshold) withhold(other.samples);
    }
  }

  // If no stretch is clear for as long as the event, its start is matched.
  std::int64_t length = std::min(
      {std::max(event.samples.length, shortest_query), longest_query, count, series.size()});
  for (; length >= 1; length /= 2) {
    const std::int64_t lead = std::max<std::int64_t>(length - event.samples.length, 0) / 2;
    const std::int64_t start =
        std::clamp<std::int64_t>(event.samples.start - lead, 0, series.size() - length);
    std::vector<double> query(series.values.begin() + start,
                              series.values.begin() + start + length);
    for (std::int64_t i = 0; i < length; ++i) {
      const bool is_spike = event.kind == AnomalyKind::spike && start + i >= event.samples.start &&
                            start + i < event.samples.end();
      if (std::isnan(query[i]) || is_spike) query[i] = channel.findings.expectation.at(start + i);
    }
    if (!detail::has_whole_window(normal, length)) continue;
    const std::vector<double> distances =
        distance_profile(query, normal, {.normalize = false}, {.device = "cpu", .threads = 1});
    return first + (std::ranges::min_element(distances) - distances.begin()) + event.samples.start -
           start;
  }
  return first;
}

}  // namespace kalta::scanning
