#include "kalta/search.hpp"

#include <algorithm>

#include "backend/cpu/arena.hpp"
#include "core/numbers.hpp"
#include "mining/distance_row.hpp"
#include "mining/matches.hpp"
#include "mining/operation.hpp"
#include "mining/warped_search.hpp"

namespace kalta {
namespace {

using mining::Operation;

void check_lengths(const Operation& operation, std::int64_t query, std::int64_t series) {
  if (query < 1 || query > Operation::longest_window) {
    operation.refuse("the query has {} points; use from 1 to {}", query, Operation::longest_window);
  }
  if (query > series) {
    operation.refuse("the query has {} points but the series has {}; the query is the shorter one",
                     query, series);
  }
}

/// It advances the monitor by 1.
std::vector<double> measure(const Operation& operation, const SeriesView& query,
                            const SeriesView& series, const SearchOptions& options,
                            const mining::Wanted& wanted, detail::Monitor& monitor) {
  const std::int64_t window = query.size();
  std::vector<double> distances;
  if (!mining::has_whole_window(query, window) || !mining::has_whole_window(series, window)) {
    distances.assign(series.size() - window + 1, infinity);
    return distances;
  }
  const mining::Prepared both(operation, {series, query}, window, options.normalize, monitor);
  if (const std::int64_t band = std::min(options.band, window - 1); band > 0) {
    // The radius is applied again once the distances are the caller's.
    const double radius = both.from_public(wanted.radius) * (1 + 0x1p-50);
    distances = mining::warped_distances(both.metric(), both.side(1), both.side(0), band,
                                         {wanted.top, wanted.exclusion, radius}, monitor);
  } else {
    distances.resize(series.size() - window + 1);
    mining::Query(both.metric(), both.side(1), 0).measure_all(both.side(0), distances, monitor, 1);
  }
  for (double& distance : distances) distance = both.to_public(distance);
  return distances;
}

void check_search(const Operation& operation, const BatchView& query, const BatchView& series,
                  const SearchOptions& options) {
  operation.require_channels("query", query);
  operation.require_channels("series", series);
  if (query.size() != series.size()) {
    operation.refuse("the query has {} channels but the series has {}; use the same channels",
                     query.size(), series.size());
  }
  check_lengths(operation, query.longest(), series.longest());
  operation.require_at_least("top", options.top, 0);
  operation.require_at_least("exclusion", options.exclusion.value_or(0), 0);
  operation.require_at_least("band", options.band, 0);
  operation.require_radius(options.radius);
  if (options.band > 0 && query.size() > 1) {
    operation.refuse("band is {} but there are {} channels; warp one channel at a time",
                     options.band, query.size());
  }
  for (std::int64_t channel = 0; channel < query.size(); ++channel) {
    if (!mining::has_whole_window(query[channel], query.longest())) {
      operation.refuse("the query holds NaN or infinity; fill its gaps or use another stretch");
    }
  }
}

}  // namespace

std::vector<double> distance_profile(SeriesView query, SeriesView series,
                                     const DistanceProfileOptions& options,
                                     const Execution& execution) {
  const Operation operation{"distance_profile"};
  check_lengths(operation, query.size(), series.size());
  operation.require_cpu(execution);
  detail::Monitor monitor(operation.name, execution, 1);
  std::vector<double> distances;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    distances = measure(operation, query, series, {.normalize = options.normalize}, {}, monitor);
  });
  monitor.finish();
  return distances;
}

std::vector<Match> search(const BatchView& query, const BatchView& series,
                          const SearchOptions& options, const Execution& execution) {
  const Operation operation{"search"};
  check_search(operation, query, series, options);
  operation.require_cpu(execution);
  const std::int64_t exclusion =
      options.exclusion.value_or(mining::default_exclusion(query.longest()));
  const mining::Wanted wanted{options.top, std::min(exclusion, series.longest()),
                              options.radius.value_or(infinity)};
  const auto channels = static_cast<double>(query.size());
  detail::Monitor monitor(operation.name, execution, channels);
  std::vector<double> distances;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    distances = measure(operation, query[0], series[0], options, wanted, monitor);
    for (std::int64_t c = 1; c < query.size(); ++c) {
      const std::vector<double> more =
          measure(operation, query[c], series[c], options, wanted, monitor);
      std::ranges::transform(distances, more, distances.begin(), std::plus{});
    }
  });
  for (double& distance : distances) distance /= channels;
  std::vector<Match> found = mining::best_matches(distances, wanted);
  monitor.finish();
  return found;
}

}  // namespace kalta
