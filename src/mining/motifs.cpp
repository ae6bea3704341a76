#include "kalta/motifs.hpp"

#include "backend/cpu/join/query.hpp"
#include "core/operation.hpp"
#include "core/values.hpp"
#include "join/closest_rows.hpp"
#include "join/nearest_reduction.hpp"
#include "mining/each_window.hpp"
#include "mining/guide.hpp"
#include "mining/occurrences.hpp"
#include "mining/pruning.hpp"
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

/// Takes the motifs of a profile one at a time, in an arena. The profile may gain entries between
/// calls, if they are further than those it has.
class MotifPicker {
 public:
  MotifPicker(const SeriesView& series, const MatrixProfile& profile, std::string_view operation)
      : series_(series), profile_(profile), operation_(operation), occurrences_(profile) {
    withhold_stuck_windows(series, profile.window, occurrences_);
  }

  [[nodiscard]] bool is_free(std::int64_t position) const { return occurrences_.is_free(position); }

  std::optional<Motif> next(std::optional<double> radius) {
    const std::int64_t first = occurrences_.closest_free_pair(profile_);
    if (first < 0) return std::nullopt;
    return occurrences_.gather(profile_, first, distances_from(first), radius);
  }

  std::optional<Motif> next(mining::Guide& guide, std::optional<double> radius) {
    return guide.next(occurrences_, radius,
                      [&](std::int64_t window) { return distances_from(window); });
  }

 private:
  std::span<const double> distances_from(std::int64_t first) {
    if (!join_) {
      join_ = join::prepare_join({.series = {series_},
                                  .window = profile_.window,
                                  .options = {.normalize = profile_.normalize},
                                  .operation = operation_});
    }
    const join::Side windows = join_->a().by_position();
    distances_.resize(windows.size);
    cpu::Query(join_->metric, windows, first).measure_all(windows, distances_);
    join_->make_public(distances_);
    return distances_;
  }

  const SeriesView& series_;
  const MatrixProfile& profile_;
  std::string_view operation_;
  mining::Occurrences occurrences_;
  std::optional<join::Join> join_;
  std::vector<double> distances_;
};

/// Returns false if the profile would be the quicker way.
bool pick_from_closest_rows(const join::Request& request, const MotifOptions& options,
                            join::PrunedSearch& search, runtime::Monitor& monitor,
                            std::vector<Motif>& found) {
  using Growth = join::ClosestRows::Growth;
  join::ClosestRows rows(search, request.empty_profile());
  MotifPicker picker(request.series.front(), rows.profile(), request.operation);
  while (std::ssize(found) < options.top) {
    if (std::optional<Motif> motif = picker.next(options.radius)) {
      found.push_back(std::move(*motif));
      monitor.advance(0.5 / static_cast<double>(options.top));
      continue;
    }
    const Growth growth = rows.grow(options.top - std::ssize(found), [&](std::int64_t position) {
      return picker.is_free(position);
    });
    if (growth != Growth::grown) return growth == Growth::complete;
  }
  return true;
}

join::Request motif_request(const SeriesView& series, std::int64_t window,
                            const FindMotifOptions& options) {
  return {.series = {series},
          .window = window,
          .options = {.normalize = options.normalize,
                      .exclusion = options.exclusion,
                      .skip_constant = options.skip_constant},
          .operation = "find_motifs"};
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
  mining::check_weights(operation.name, options.weights, profile);
  runtime::Monitor monitor(operation.name, execution, static_cast<double>(options.top));
  std::vector<Motif> found;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    MotifPicker picker(series, profile, operation.name);
    std::optional<mining::Guide> guide;
    if (!options.weights.empty()) guide.emplace(profile, options.weights);
    while (std::ssize(found) < options.top) {
      std::optional<Motif> motif =
          guide ? picker.next(*guide, options.radius) : picker.next(options.radius);
      if (!motif) break;
      found.push_back(std::move(*motif));
      monitor.advance(1);
    }
  });
  monitor.finish();
  return found;
}

std::vector<Motif> mining::motifs_of(const join::Request& request, const MotifOptions& options,
                                     const Execution& execution, const join::Tuning& tuning) {
  const detail::Operation operation{request.operation};
  operation.require_at_least("top", options.top, 0);
  operation.require_radius(options.radius);
  std::vector<Motif> found;
  const auto prune = [&](join::PrunedSearch& search, runtime::Monitor& monitor) {
    search.spent = join::CoreSpacing::for_close_pairs(request.window).setup_cost(search.direction);
    return search.spent < search.budget / 3 &&
           pick_from_closest_rows(request, options, search, monitor, found);
  };
  const std::optional<MatrixProfile> profile =
      join::prune_or_find_nearest(request, execution, tuning, 0.5, prune);
  if (!profile) return found;
  return motifs(request.series.front(), *profile, options, {execution.device, execution.threads});
}

std::vector<Motif> find_motifs(SeriesView series, std::int64_t window,
                               const FindMotifOptions& options, const Execution& execution) {
  return mining::motifs_of(motif_request(series, window, options), {options.top, options.radius},
                           execution);
}

std::vector<std::vector<Motif>> find_motifs(SeriesView series,
                                            std::span<const std::int64_t> windows,
                                            const FindMotifOptions& options,
                                            const Execution& execution) {
  return mining::for_each_window(
      motif_request(series, 0, options), windows, execution,
      [&](const join::Request& one, const Execution& step) {
        return mining::motifs_of(one, {options.top, options.radius}, step);
      });
}

}  // namespace kalta
