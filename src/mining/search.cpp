#include "kalta/search.hpp"

#include <algorithm>
#include <bit>

#include "backend/choose.hpp"
#include "backend/driver.hpp"
#include "core/numbers.hpp"
#include "core/operation.hpp"
#include "join/checkpoint.hpp"
#include "mining/matches.hpp"
#include "mining/warped_search.hpp"
#include "runtime/arena.hpp"
#include "runtime/array.hpp"

namespace kalta {
namespace {

using detail::Operation;

void check_lengths(const Operation& operation, std::int64_t query, std::int64_t series) {
  if (query < 1 || query > Operation::longest_window) {
    operation.refuse("the query has {} points; use from 1 to {}", query, Operation::longest_window);
  }
  if (query > series) {
    operation.refuse("the query has {} points but the series has {}; the query is the shorter one",
                     query, series);
  }
}

/// From the mining benchmark. Preparing the series takes as long on any device, and is left out.
backend::JobCost search_cost(const BatchView& query, const BatchView& series, std::int64_t band,
                             const Execution& execution) {
  const auto windows = static_cast<double>(series.total_length());
  const auto window = static_cast<double>(query.longest());
  // Lower bounds leave about one window in fifty to be warped.
  const double terms =
      band == 0 ? window : window * (2 + static_cast<double>(std::min(band, query.longest())) / 25);
  const double core_seconds = band == 0 ? std::min(terms, 1536.0) * 3e-11 : terms * 3e-10;
  return {windows * core_seconds / runtime::usable_threads(execution.device, execution.threads),
          0.03 + windows * (1e-8 + terms * 3e-12)};
}

/// One channel's distances. It advances the monitor by 1.
std::vector<double> measure(const join::Request& request, std::int64_t band,
                            const mining::Wanted& wanted, const Device& device,
                            join::Checkpoint& checkpoint, runtime::Monitor& monitor) {
  const std::int64_t windows = request.series.front().size() - request.window + 1;
  if (!std::ranges::all_of(request.series, [&](const SeriesView& one) {
        return detail::has_whole_window(one, request.window);
      })) {
    return runtime::large_vector(windows, infinity);
  }
  const join::Join both = join::prepare_join(request);
  const join::RowJob job{.operation = request.operation,
                         .metric = both.metric,
                         .series = both.a().by_position(),
                         .band = band};
  const std::unique_ptr<join::RowMeasurer> measurer =
      backend::driver_of(device).make_row_measurer(device, job);
  std::vector<double> distances;
  if (band > 0) {
    // The radius is applied again once the distances are the caller's.
    const double radius = both.from_public(wanted.radius) * (1 + 0x1p-50);
    distances =
        mining::warped_distances(job, *measurer, both.b().by_position(),
                                 {wanted.top, wanted.exclusion, radius}, checkpoint, monitor);
  } else {
    distances = runtime::large_vector(windows);
    measurer->measure(both.b().by_position(), 0, distances);
    monitor.advance(1);
  }
  both.make_public(distances);
  return distances;
}

/// The mean over the channels. Without warping, a checkpoint holds how many are done, and their
/// sums.
std::vector<double> mean_distances(const Operation& operation, const BatchView& query,
                                   const BatchView& series, const SearchOptions& options,
                                   const mining::Wanted& wanted, const Execution& execution) {
  backend::require_single_device(operation.name, execution.device);
  const std::int64_t band = std::min(options.band, query.longest() - 1);
  join::Request request{
      .window = query.longest(),
      .options = {.normalize = options.normalize, .checkpoint = options.checkpoint},
      .operation = operation.name};
  for (std::int64_t c = 0; c < query.size(); ++c)
    request.series.insert(request.series.end(), {series[c], query[c]});
  join::Checkpoint checkpoint(request, std::array{band, wanted.top, wanted.exclusion,
                                                  std::bit_cast<std::int64_t>(wanted.radius)});

  std::vector<double> sums;
  std::int64_t done = 0;
  const auto snapshot = [&](join::CheckpointFile& file) {
    if (done > 0) file.words = join::as_words({done}, sums);
  };
  if (const auto file = band == 0 ? checkpoint.resume() : std::nullopt) {
    done = file->words.front();
    sums = join::as_numbers(std::span(file->words).subspan(1));
    if (done < 1 || done > query.size() ||
        std::ssize(sums) != series.longest() - request.window + 1)
      checkpoint.refuse_as_impossible();
  }
  backend::run_on_chosen(
      execution, search_cost(query, series, band, execution), [&](const Execution& placed) {
        runtime::Monitor monitor(operation.name, placed, static_cast<double>(query.size()));
        monitor.advance(static_cast<double>(done));
        runtime::run_in_arena(placed.device, placed.threads, [&] {
          while (done < query.size()) {
            request.series = {series[done], query[done]};
            std::vector<double> more =
                measure(request, band, wanted, placed.device, checkpoint, monitor);
            if (done++ > 0) std::ranges::transform(sums, more, more.begin(), std::plus{});
            sums = std::move(more);
            if (band == 0) checkpoint.save_if_due(snapshot);
          }
        });
        if (band == 0) checkpoint.save(snapshot);
        monitor.finish();
      });
  if (query.size() > 1) {
    for (double& sum : sums) sum /= static_cast<double>(query.size());
  }
  return sums;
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
    if (!detail::has_whole_window(query[channel], query.longest())) {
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
  return mean_distances(operation, query, series, {.normalize = options.normalize}, {}, execution);
}

std::vector<Match> search(const BatchView& query, const BatchView& series,
                          const SearchOptions& options, const Execution& execution) {
  const Operation operation{"search"};
  check_search(operation, query, series, options);
  const std::int64_t exclusion =
      options.exclusion.value_or(detail::default_exclusion(query.longest()));
  const mining::Wanted wanted{options.top, std::min(exclusion, series.longest()),
                              options.radius.value_or(infinity)};
  return mining::best_matches(mean_distances(operation, query, series, options, wanted, execution),
                              wanted);
}

}  // namespace kalta
