#include "kalta/motifs.hpp"

#include "backend/cpu/arena.hpp"
#include "mining/distance_row.hpp"
#include "mining/occurrences.hpp"
#include "mining/operation.hpp"
#include "mining/values.hpp"

namespace kalta {
namespace {

// The edges of two stuck runs match each other as perfectly as their middles do.
void withhold_stuck_windows(const SeriesView& series, std::int64_t window,
                            mining::Occurrences& occurrences) {
  const std::int64_t majority = window / 2 + 1;
  for (const mining::Run run : mining::constant_runs(mining::ScaledValues(series).values, window)) {
    occurrences.withhold(run.start + majority - window, run.end() - majority);
  }
}

}  // namespace

std::vector<Motif> motifs(SeriesView series, const MatrixProfile& profile,
                          const MotifOptions& options, const Execution& execution) {
  const mining::Operation operation{"motifs"};
  mining::check_request(operation.name, profile, options.top);
  if (!profile.self_join || series.size() - profile.window + 1 != mining::window_count(profile)) {
    operation.refuse(
        "the profile is not a self-join of these {} points; pass matrix_profile(series, window)",
        series.size());
  }
  operation.require_radius(options.radius);
  mining::Occurrences occurrences(profile);
  withhold_stuck_windows(series, profile.window, occurrences);
  detail::Monitor monitor(operation.name, execution, static_cast<double>(options.top));

  std::vector<Motif> found;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    std::optional<mining::Prepared> prepared;
    std::vector<double> distances(mining::window_count(profile));
    while (std::ssize(found) < options.top) {
      const std::int64_t first = occurrences.closest_free_pair(profile);
      if (first < 0) break;
      if (!prepared) {
        prepared.emplace(operation, std::vector{series}, profile.window, profile.normalize,
                         monitor);
      }
      mining::Query(prepared->metric(), prepared->side(), first)
          .measure_all(prepared->side(), distances, monitor, 1);
      for (double& distance : distances) distance = prepared->to_public(distance);
      found.push_back(occurrences.gather(profile, first, distances, options.radius));
    }
  });
  monitor.finish();
  return found;
}

}  // namespace kalta
