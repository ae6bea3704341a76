#include "scan/channel_scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "kalta/motifs.hpp"
#include "kalta/search.hpp"
#include "scan/baseline.hpp"
#include "scan/events.hpp"
#include "scan/plan.hpp"
#include "scan/regimes.hpp"
#include "scan/second_look.hpp"
#include "scan/significance.hpp"
#include "scan/stages.hpp"

namespace kalta::scanning {
namespace {

class ChannelScan {
 public:
  ChannelScan(const Grid& grid, const Grid* baseline, const Search& search,
              const Execution& execution)
      : grid_(grid),
        normal_(baseline != nullptr ? *baseline : grid),
        search_(search),
        plan_(make_plan(std::ssize(grid.values),
                        baseline != nullptr ? std::ssize(baseline->values) : 0, search.window,
                        search.time_budget, execution)),
        views_(grid.values, plan_.window, plan_.step),
        stages_(execution) {}

  ScanResult run() && {
    note_plan();
    const MatrixProfile shapes = &normal_ == &grid_ ? rank_anomalies() : compare_with_baseline();
    find_regime_changes(shapes);
    find_motifs(shapes);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_in_pieces() const { return plan_.piece < views_.windows(); }

  void note_plan() {
    if (plan_.step > 1) {
      result_.notes.push_back(
          fmt::format("To save time, the scan ran on means of {} samples, and each match was then "
                      "refined at full "
                      "resolution. --full scans every sample.",
                      plan_.step));
    }
    if (is_in_pieces()) {
      result_.notes.push_back(fmt::format(
          "To save time, windows were compared within pieces of {} samples{}. --full compares all.",
          plan_.piece * plan_.step,
          &normal_ == &grid_ ? ", and only the most unusual with the whole series"
                             : " to find motifs"));
    }
  }

  MatrixProfile self_join(Join join, bool left_right, double share_done) {
    const std::int64_t length = views_.length(join);
    return join_within(views_.signals[join], length, plan_.piece,
                       {.normalize = join == by_shape,
                        .exclusion = exclusion_for(length),
                        .left_right = left_right},
                       stages_.until(share_done));
  }

  // This and the next return the normalised self-join.
  MatrixProfile rank_anomalies() {
    Neighbors neighbors;
    for (const Join join : joins)
      neighbors[join] = self_join(join, true, 0.81 * share_through(join));
    MatrixProfile shapes{.distance = neighbors[by_shape].distance,
                         .index = neighbors[by_shape].index,
                         .window = views_.window,
                         .exclusion = neighbors[by_shape].exclusion};
    const Yardstick yardstick(views_, neighbors);
    take_second_look(views_, yardstick, neighbors, stages_.until(0.92));
    // Level and roughness vary within a cycle even if the cycles do not.
    add_anomalies(yardstick, neighbors, views_, 0, yardstick.repeats_exactly() ? 3 : 0);
    return shapes;
  }

  MatrixProfile compare_with_baseline() {
    const std::int64_t skipped = std::ssize(normal_.values) - plan_.baseline;
    if (skipped > 0) {
      result_.notes.push_back(fmt::format(
          "To save time, only the last {} samples of the baseline were used. --full uses all.",
          plan_.baseline));
    }
    std::optional<Baseline> baseline;
    if (plan_.baseline >= Baseline::fewest_windows * search_.window) {
      baseline = Baseline::calibrate(
          Views(std::span(normal_.values).subspan(skipped), plan_.window, plan_.step),
          stages_.until(0.27));
    }
    if (!baseline) {
      throw InvalidArgument(
          fmt::format("scan: the baseline is too short for a window of {}; use {} good samples in "
                      "a row, or a shorter window",
                      search_.window, Baseline::fewest_windows * search_.window));
    }
    const Neighbors neighbors = neighbors_in(views_, baseline->views(), stages_.until(0.82));
    const double threshold = baseline->threshold(views_.windows(), search_.false_alarm_rate);
    add_anomalies(baseline->yardstick(), neighbors, baseline->views(), skipped, threshold);
    for (Anomaly& anomaly : result_.anomalies) anomaly.threshold = threshold;
    return self_join(by_shape, false, 0.92);
  }

  void add_anomalies(const Yardstick& yardstick, const Neighbors& neighbors, const Views& normal,
                     std::int64_t first_normal_sample, double least_score) {
    const std::vector<double> scores = yardstick.scores(views_, neighbors);
    for (const Event& event : find_events(scores, views_.window, least_score, search_.top)) {
      const AnomalyKind kind = yardstick.kind(views_, neighbors, normal, event.peak);
      const mining::Run extent = event.extent(views_.window);
      // The match of the window at the middle of the event shows it best.
      const std::int64_t middle = (event.first + event.last) / 2;
      const Join join = kind == AnomalyKind::shape ? by_shape : by_outline;
      const std::int64_t match = first_normal_sample + neighbors[join].index[middle] * plan_.step;
      const std::int64_t start = refined(middle * plan_.step, normal_, match, join).start;
      const std::int64_t length = std::max(extent.length * plan_.step, search_.window);
      result_.anomalies.push_back(
          {.kind = kind,
           .rows = grid_.stretch(extent.start * plan_.step, length),
           .score = scores[event.peak],
           .nearest = normal_.stretch(start + (extent.start - middle) * plan_.step, length)});
    }
  }

  // The window of `other` within a step of `rough` that is nearest to ours at `start`.
  [[nodiscard]] Match refined(std::int64_t start, const Grid& other, std::int64_t rough,
                              Join join) const {
    const std::int64_t length = plan_.window * plan_.step;
    const std::int64_t first = std::max<std::int64_t>(rough - plan_.step + 1, 0);
    const std::int64_t end = std::min(rough + plan_.step - 1 + length, std::ssize(other.values));
    const std::vector<double> distances =
        distance_profile(std::span(grid_.values).subspan(start, length),
                         std::span(other.values).subspan(first, end - first),
                         {.normalize = join == by_shape}, {.device = "cpu", .threads = 1});
    const auto nearest = std::ranges::min_element(distances);
    return {first + (nearest - distances.begin()), *nearest};
  }

  void find_regime_changes(const MatrixProfile& shapes) {
    const Execution execution = stages_.until(0.93);
    for (const Boundary& boundary :
         is_in_pieces() ? find_boundaries(views_.values(), views_.window, plan_.piece, execution)
                        : find_boundaries(shapes)) {
      const Stretch rows = grid_.stretch(boundary.sample * plan_.step, search_.window);
      result_.regime_changes.push_back({.row = rows.earliest, .strength = boundary.strength});
    }
  }

  void find_motifs(const MatrixProfile& shapes) {
    if (search_.motifs == 0) return;
    const std::vector<Motif> found =
        motifs(views_.values(), shapes, {.top = search_.motifs}, stages_.until(0.97));
    const std::vector<double> p_values =
        motif_p_values(views_.values(), views_.window, found,
                       pairs_within(shapes.distance, views_.window, plan_.piece),
                       search_.surrogates, stages_.until(0.99));
    for (std::size_t i = 0; i < found.size(); ++i) {
      ScanMotif& motif = result_.motifs.emplace_back(in_rows(found[i]));
      if (!p_values.empty()) motif.p_value = p_values[i];
    }
  }

  [[nodiscard]] ScanMotif in_rows(const Motif& motif) const {
    ScanMotif result;
    const std::int64_t first = motif.occurrences.front().start * plan_.step;
    for (const Occurrence& occurrence : motif.occurrences) {
      const Match match = plan_.step == 1
                              ? Match{occurrence.start, occurrence.distance}
                              : refined(first, grid_, occurrence.start * plan_.step, by_shape);
      result.occurrences.push_back(grid_.stretch(match.start, search_.window));
      if (result.occurrences.size() != 2) continue;
      result.correlation = 1 - match.distance * match.distance / (2.0 * plan_.window * plan_.step);
    }
    return result;
  }

  const Grid& grid_;
  /// Where normal matches lie: in the baseline, or in the series itself.
  const Grid& normal_;
  const Search& search_;
  Plan plan_;
  Views views_;
  Stages stages_;
  ScanResult result_;
};

}  // namespace

ScanResult scan_channel(const Grid& grid, const Grid* baseline, const Search& search,
                        const Execution& execution) {
  return ChannelScan(grid, baseline, search, execution).run();
}

}  // namespace kalta::scanning
