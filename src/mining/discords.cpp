#include "kalta/discords.hpp"

#include <algorithm>

#include "mining/ranking.hpp"

namespace kalta {

std::vector<Discord> discords(const MatrixProfile& profile, const DiscordOptions& options) {
  mining::check_request("discords", profile, options.top);
  const auto windows = std::ssize(profile.distance);
  const std::int64_t reach = std::min(profile.window - 1, windows);
  mining::Vacancies vacancies(windows);
  std::vector<Discord> found;
  for (const std::int64_t start : mining::ranked(profile.distance, mining::Order::highest_first)) {
    if (std::ssize(found) == options.top) break;
    if (!vacancies.is_free(start)) continue;
    found.push_back({start, profile.distance[start], profile.index[start]});
    vacancies.take(start - reach, start + reach);
  }
  return found;
}

}  // namespace kalta
