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

/// `neighbors` are those of a profile of the same series at another window, if there was one. They
/// are replaced if this search comes to a whole profile.
std::vector<Discord> search_with(std::vector<std::int64_t>& neighbors, const join::Request& request,
                                 std::int64_t top, const Execution& execution,
                                 const join::Tuning& tuning) {
  detail::Operation{request.operation}.require_at_least("top", top, 0);
  // White noise takes a few hundredths of a long sweep, and more of a short one. Known
  // neighbors make success likely.
  const double share = !neighbors.empty() ? 0.75 : request.cells() < 0x1p36 ? 0.2 : 0.08;
  std::optional<std::vector<Discord>> found;
  std::optional<MatrixProfile> profile =
      join::prune_or_find_nearest(request, execution, tuning, share,
                                  [&](join::PrunedSearch& search, runtime::Monitor& monitor) {
                                    search.bound_by(neighbors);
                                    found = join::furthest_rows(search, top, monitor, share);
                                    return found.has_value();
                                  });
  if (!profile) return found.value_or(std::vector<Discord>{});
  found = discords(*profile, {top});
  neighbors = std::move(profile->index);
  return *found;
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
  std::vector<std::int64_t> none;
  return search_with(none, request, top, execution, tuning);
}

std::vector<std::vector<Discord>> mining::discords_of_each(const join::Request& request,
                                                           std::span<const std::int64_t> windows,
                                                           std::int64_t top,
                                                           const Execution& execution) {
  std::vector<std::int64_t> neighbors;
  return for_each_window(request, windows, execution,
                         [&](const join::Request& one, const Execution& step) {
                           return search_with(neighbors, one, top, step, {});
                         });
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
  return mining::discords_of_each(discord_request({a}, 0, options), windows, options.top,
                                  execution);
}

std::vector<std::vector<Discord>> find_discords(SeriesView a, std::span<const std::int64_t> windows,
                                                SeriesView b, const FindDiscordOptions& options,
                                                const Execution& execution) {
  return mining::discords_of_each(discord_request({a, b}, 0, options), windows, options.top,
                                  execution);
}

}  // namespace kalta
