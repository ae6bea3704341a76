#include "kalta/motifs.hpp"

#include "backend/cpu/join/query.hpp"
#include "core/operation.hpp"
#include "core/values.hpp"
#include "join/windows.hpp"
#include "mining/occurrences.hpp"
#include "runtime/arena.hpp"
#include "runtime/monitor.hpp"

namespace kalta {
namespace {

// The edges of two stuck runs match each other as perfectly as their middles do.
void withhold_stuck_windows(const SeriesView& series, std::int64_t window,
                            mining::Occurrences& occurrences) {
  const std::int64_t majority = window / 2 + 1;
  for (const detail::Run run : detail::constant_runs(detail::ScaledValues(series).values, window)) {
    occurrences.withhold(run.start + majority - window, run.end() - majority);
  }
}

}  // namespace

std::vector<Motif> motifs(SeriesView series, const MatrixProfile& profile,
                          const MotifOptions& options, const Execution& execution) {
  const detail::Operation operation{"motifs"};
  mining::check_request(operation.name, profile, options.top);
  if (!profile.self_join || series.size() - profile.window + 1 != mining::window_count(profile)) {
    operation.refuse(
        "the profile is not a self-join of these {} points; pass matrix_profile(series, window)",
        series.size());
  }
  operation.require_radius(options.radius);
  mining::Occurrences occurrences(profile);
  withhold_stuck_windows(series, profile.window, occurrences);
  runtime::Monitor monitor(operation.name, execution, static_cast<double>(options.top));

  std::vector<Motif> found;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    std::optional<join::Join> prepared;
    std::vector<double> distances(mining::window_count(profile));
    while (std::ssize(found) < options.top) {
      const std::int64_t first = occurrences.closest_free_pair(profile);
      if (first < 0) break;
      if (!prepared) {
        prepared = join::prepare_join({.series = {series},
                                       .window = profile.window,
                                       .options = {.normalize = profile.normalize},
                                       .operation = operation.name});
      }
      const join::Side windows = prepared->a().by_position();
      cpu::Query(prepared->metric, windows, first).measure_all(windows, distances);
      prepared->make_public(distances);
      monitor.advance(1);
      found.push_back(occurrences.gather(profile, first, distances, options.radius));
    }
  });
  monitor.finish();
  return found;
}

}  // namespace kalta
