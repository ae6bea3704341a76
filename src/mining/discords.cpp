#include "kalta/discords.hpp"

#include <algorithm>

#include "mining/ranking.hpp"

namespace kalta {

std::vector<Discord> discords(const MatrixProfile& profile, const DiscordOptions& options) {
  mining::check_request("discords", profile, options.top);
  const std::int64_t windows = mining::window_count(profile);
  const auto last_of = [&](std::int64_t start) { return (start + 1) * profile.k - 1; };
  std::vector<double> distances(windows);
  for (std::int64_t i = 0; i < windows; ++i) distances[i] = profile.distance[last_of(i)];
  const std::int64_t reach = std::min(profile.window - 1, windows);
  mining::Vacancies vacancies(windows);
  std::vector<Discord> found;
  for (const std::int64_t start : mining::ranked(distances, mining::Order::highest_first)) {
    if (std::ssize(found) == options.top) break;
    if (!vacancies.is_free(start)) continue;
    found.push_back({start, distances[start], profile.index[last_of(start)]});
    vacancies.take(start - reach, start + reach);
  }
  return found;
}

}  // namespace kalta
