#include "scan/second_look.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scan/events.hpp"
#include "scan/stages.hpp"

namespace kalta::scanning {
namespace {

using mining::Run;

constexpr std::int64_t most_suspects = 10;
// Any window is farther from its second match than from its first, so the rise counts only in part.
constexpr double credit = 0.75;

// If two windows match only each other, the earlier has no match before it and the later none
// after. Each distance becomes the lesser of those two. The true ones wait in `left_distance`.
void suppose_twins(MatrixProfile& profile) {
  std::vector<double> supposed = profile.distance;
  for (std::int64_t i = 0; i < std::ssize(supposed); ++i) {
    const std::int64_t j = profile.index[i];
    if (j < 0) continue;
    const double beyond =
        std::min(profile.left_distance[std::min(i, j)], profile.right_distance[std::max(i, j)]);
    if (std::isfinite(beyond)) supposed[i] = std::max(supposed[i], beyond);
  }
  profile.left_distance = std::exchange(profile.distance, std::move(supposed));
  profile.right_distance = {};
}

// Their windows. They take up a quarter of the series at most, so that enough is left to match.
std::vector<Run> find_suspects(const Views& views, const Yardstick& yardstick,
                               Neighbors& neighbors) {
  for (MatrixProfile& profile : neighbors) suppose_twins(profile);
  const std::vector<double> scores = yardstick.scores(views, neighbors);
  for (MatrixProfile& profile : neighbors)
    profile.distance = std::exchange(profile.left_distance, {});

  const std::int64_t window = views.window;
  std::int64_t room = mining::count_finite(scores) / 4;
  std::vector<Run> suspects;
  for (const Event& event : find_events(scores, window, 0, most_suspects)) {
    const std::int64_t first =
        std::max({event.first - window / 4, event.peak - 8 * window, std::int64_t{0}});
    const std::int64_t last =
        std::min({event.last + window / 4, event.peak + 8 * window, views.windows() - 1});
    room -= last - first + window;
    if (room < 0) break;
    suspects.push_back({first, last - first + 1});
  }
  return suspects;
}

MatrixProfile join_with_the_rest(const Views& views, Join join, const std::vector<Run>& suspects,
                                 const Execution& execution) {
  const std::vector<double>& signal = views.signals[join];
  const std::int64_t length = views.length(join);
  const std::int64_t exclusion = exclusion_for(length);
  std::vector<double> queries;
  std::vector<double> rest = signal;
  for (const Run& suspect : suspects) {
    queries.insert(queries.end(), &signal[suspect.start], &signal[suspect.end() - 1] + length);
    queries.push_back(NAN);
    // A gap rules out every window that holds it.
    const std::int64_t first = suspect.start - exclusion + length - 1;
    std::fill(rest.begin() + first, rest.begin() + suspect.end() + exclusion, NAN);
  }
  return join_across(queries, length, rest, join, execution);
}

}  // namespace

void take_second_look(const Views& views, const Yardstick& yardstick, Neighbors& neighbors,
                      const Execution& execution) {
  const std::vector<Run> suspects = find_suspects(views, yardstick, neighbors);
  if (suspects.empty()) return;
  Stages stages(execution);
  for (const Join join : joins) {
    const MatrixProfile again =
        join_with_the_rest(views, join, suspects, stages.until(share_through(join)));
    MatrixProfile& profile = neighbors[join];
    const std::vector<double> before = profile.distance;
    std::int64_t query = 0;
    for (const Run& suspect : suspects) {
      for (std::int64_t i = suspect.start; i < suspect.end(); ++i, ++query) {
        const double distance = again.distance[query];
        if (!std::isfinite(distance)) continue;
        const double credited = std::lerp(yardstick.usual_distance(join), distance, credit);
        profile.distance[i] = std::min(distance, std::max(before[i], credited));
        profile.index[i] = again.index[query];
      }
      query += views.length(join);
    }
  }
}

}  // namespace kalta::scanning
