#include "kalta/discords.hpp"

#include <algorithm>
#include <cmath>

#include "join/furthest_rows.hpp"
#include "join/nearest_reduction.hpp"
#include "mining/each_window.hpp"
#include "mining/guide.hpp"
#include "mining/pruning.hpp"
#include "mining/ranking.hpp"

namespace kalta {
namespace {

join::Request discord_request(std::vector<SeriesView> series, std::int64_t window,
                              const FindDiscordOptions& options) {
  return {.series = std::move(series),
          .window = window,
          .options = {.normalize = options.normalize,
                      .exclusion = options.exclusion,
                      .skip_constant = options.skip_constant},
          .operation = "find_discords"};
}

std::vector<std::vector<Discord>> discords_of_each(std::vector<SeriesView> series,
                                                   std::span<const std::int64_t> windows,
                                                   const FindDiscordOptions& options,
                                                   const Execution& execution) {
  return mining::for_each_window(discord_request(std::move(series), 0, options), windows, execution,
                                 [&](const join::Request& one, const Execution& step) {
                                   return mining::discords_of(one, options.top, step);
                                 });
}

}  // namespace

std::vector<Discord> discords(const MatrixProfile& profile, const DiscordOptions& options) {
  mining::check_request("discords", profile, options.top);
  const std::int64_t windows = mining::window_count(profile);
  const auto last_of = [&](std::int64_t start) { return (start + 1) * profile.k - 1; };
  std::vector<double> distances(windows);
  for (std::int64_t i = 0; i < windows; ++i) distances[i] = profile.distance[last_of(i)];
  mining::check_weights("discords", options.weights, profile);
  for (std::size_t i = 0; i < options.weights.size(); ++i)
    distances[i] *= options.weights[i] > 0 ? options.weights[i] : NAN;
  const std::int64_t reach = std::min(profile.window - 1, windows);
  mining::Vacancies vacancies(windows);
  std::vector<Discord> found;
  for (const std::int64_t start : mining::ranked(distances, mining::Order::highest_first)) {
    if (std::ssize(found) == options.top) break;
    if (!vacancies.is_free(start)) continue;
    found.push_back({start, profile.distance[last_of(start)], profile.index[last_of(start)]});
    vacancies.take(start - reach, start + reach);
  }
  return found;
}

std::vector<Discord> mining::discords_of(const join::Request& request, std::int64_t top,
                                         const Execution& execution, const join::Tuning& tuning) {
  detail::Operation{request.operation}.require_at_least("top", top, 0);
  // White noise takes a few hundredths of a long sweep, and more of a short one.
  const double share = request.cells() < 0x1p36 ? 0.2 : 0.08;
  std::optional<std::vector<Discord>> found;
  const std::optional<MatrixProfile> profile =
      join::prune_or_find_nearest(request, execution, tuning, share,
                                  [&](join::PrunedSearch& search, runtime::Monitor& monitor) {
                                    found = join::furthest_rows(search, top, monitor, share);
                                    return found.has_value();
                                  });
  return profile ? discords(*profile, {top}) : found.value_or(std::vector<Discord>{});
}

std::vector<Discord> find_discords(SeriesView a, std::int64_t window,
                                   const FindDiscordOptions& options, const Execution& execution) {
  return mining::discords_of(discord_request({a}, window, options), options.top, execution);
}

std::vector<Discord> find_discords(SeriesView a, std::int64_t window, SeriesView b,
                                   const FindDiscordOptions& options, const Execution& execution) {
  return mining::discords_of(discord_request({a, b}, window, options), options.top, execution);
}

std::vector<std::vector<Discord>> find_discords(SeriesView a, std::span<const std::int64_t> windows,
                                                const FindDiscordOptions& options,
                                                const Execution& execution) {
  return discords_of_each({a}, windows, options, execution);
}

std::vector<std::vector<Discord>> find_discords(SeriesView a, std::span<const std::int64_t> windows,
                                                SeriesView b, const FindDiscordOptions& options,
                                                const Execution& execution) {
  return discords_of_each({a, b}, windows, options, execution);
}

}  // namespace kalta
