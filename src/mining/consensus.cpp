#include "kalta/consensus.hpp"

#include <algorithm>

#include "backend/cpu/join/query.hpp"
#include "core/numbers.hpp"
#include "core/operation.hpp"
#include "join/nearest_reduction.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta {
namespace {

constexpr detail::Operation consensus_call{"consensus_motif"};

/// A window, and its distances to the nearest of the series that it has met.
struct Candidate {
  std::int64_t series = 0;
  std::int64_t start = 0;
  double radius = 0;
  double total = 0;

  void meet(double distance) {
    radius = std::max(radius, distance);
    total += distance;
  }
};

class Consensus {
 public:
  Consensus(const BatchView& series, std::int64_t window, bool normalize,
            const Execution& execution)
      : series_(series),
        window_(window),
        normalize_(normalize),
        execution_(execution),
        monitor_(consensus_call.name, execution, 2.0 * series.size()),
        candidates_(series.size()) {
    std::vector<SeriesView> views;
    for (std::int64_t s = 0; s < series.size(); ++s) {
      views.push_back(series[s]);
      for (std::int64_t i = 0; i + window <= series[s].size(); ++i)
        candidates_[s].push_back({s, i});
    }
    on_cpu([&] { prepared_ = join::prepare_join(request_for(views)); });
  }

  ConsensusMotif run() {
    join_in_a_ring();
    for (std::int64_t s = 0; s < series_.size(); ++s) try_likeliest(s, 2);
    for (std::int64_t s = 0; s < series_.size(); ++s) {
      for (std::int64_t offset = 2; offset < series_.size() - 1; ++offset) meet_all(s, offset);
      for (const Candidate& candidate : candidates_[s]) offer(candidate);
      monitor_.advance(1);
    }
    ConsensusMotif motif{best_.series, best_.start};
    for (std::int64_t s = 0; s < series_.size(); ++s) {
      motif.matches.push_back(s == best_.series ? Match{best_.start, 0} : nearest(best_, s));
      motif.radius = std::max(motif.radius, motif.matches.back().distance);
    }
    monitor_.finish();
    return motif;
  }

 private:
  [[nodiscard]] join::Request request_for(std::vector<SeriesView> series,
                                          std::optional<std::int64_t> mutual_offset = {}) const {
    return {
        std::move(series), window_, {.normalize = normalize_}, mutual_offset, consensus_call.name};
  }

  void on_cpu(const std::function<void()>& work) const {
    runtime::run_in_arena(execution_.device, execution_.threads, work);
  }

  [[nodiscard]] std::int64_t after(std::int64_t series, std::int64_t offset) const {
    return (series + offset) % series_.size();
  }

  [[nodiscard]] double tolerance() const { return 5e-7 * (normalize_ ? 1 : least_radius_); }
  [[nodiscard]] bool is_beaten(const Candidate& candidate) const {
    return candidate.radius > least_radius_ + tolerance() || candidate.radius == infinity;
  }

  /// The candidate must have met every series, unless it is beaten.
  void offer(const Candidate& candidate) {
    if (is_beaten(candidate)) return;
    least_radius_ = std::min(least_radius_, candidate.radius);
    if (is_beaten(best_) || candidate.total < best_.total - tolerance()) best_ = candidate;
  }

  void join_in_a_ring() {
    for (std::int64_t s = 0; s < (series_.size() == 2 ? 1 : series_.size()); ++s) {
      const std::int64_t next = after(s, 1);
      const join::Outcome both = join::find_nearest(request_for({series_[s], series_[next]}, 0),
                                                    runtime::as_step(execution_, monitor_, 1));
      for (Candidate& one : candidates_[s]) one.meet(both.profile.distance[one.start]);
      for (Candidate& one : candidates_[next]) one.meet(both.second.distance[one.start]);
    }
  }

  [[nodiscard]] Match nearest(const Candidate& candidate, std::int64_t series) {
    monitor_.poll();
    const kernels::Side other = prepared_.series[series].by_position();
    std::vector<double> row(other.size);
    cpu::Query(prepared_.metric, prepared_.series[candidate.series].by_position(), candidate.start)
        .measure(other, 0, row);
    const auto least = std::ranges::min_element(row);
    return {least - row.begin(), prepared_.to_public(*least)};
  }

  /// Takes the best candidate of a series through the series from `offset` after it, in the hope
  /// of a radius that rules out the others.
  void try_likeliest(std::int64_t series, std::int64_t offset) {
    std::vector<Candidate>& candidates = candidates_[series];
    if (candidates.empty()) return;
    const auto likeliest = std::ranges::min_element(candidates, {}, &Candidate::radius);
    for (; offset < series_.size() - 1 && !is_beaten(*likeliest); ++offset) {
      likeliest->meet(nearest(*likeliest, after(series, offset)).distance);
    }
    offer(*likeliest);
    candidates.erase(likeliest);
  }

  void meet_all(std::int64_t series, std::int64_t offset) {
    std::vector<Candidate>& candidates = candidates_[series];
    try_likeliest(series, offset);
    std::erase_if(candidates, [&](const Candidate& candidate) { return is_beaten(candidate); });
    if (candidates.empty()) return;
    const std::int64_t other = after(series, offset);
    if (std::ssize(candidates) > cpu::rows_worth_a_join(series_[series].size(), window_)) {
      const MatrixProfile joined =
          join::find_nearest(request_for({series_[series], series_[other]}),
                             runtime::as_step(execution_, monitor_, 0))
              .profile;
      for (Candidate& one : candidates) one.meet(joined.distance[one.start]);
      return;
    }
    on_cpu([&] {
      runtime::for_each_piece(std::ssize(candidates), 1, [&](std::int64_t c, std::int64_t) {
        candidates[c].meet(nearest(candidates[c], other).distance);
      });
    });
  }

  const BatchView& series_;
  std::int64_t window_;
  bool normalize_;
  const Execution& execution_;
  runtime::Monitor monitor_;
  join::Join prepared_;
  /// For each series, those still in the running. They have all met the same series.
  std::vector<std::vector<Candidate>> candidates_;
  Candidate best_{.radius = infinity};
  double least_radius_ = infinity;
};

}  // namespace

ConsensusMotif consensus_motif(const BatchView& series, std::int64_t window,
                               const ConsensusOptions& options, const Execution& execution) {
  if (series.size() < 2)
    consensus_call.refuse("there are {} series; pass two or more", series.size());
  consensus_call.require_window(window, series.shortest());
  for (std::int64_t s = 0; s < series.size(); ++s) {
    consensus_call.require_whole_window(fmt::format("series {}", s), series[s], window);
  }
  return Consensus(series, window, options.normalize, execution).run();
}

}  // namespace kalta
