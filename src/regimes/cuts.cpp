#include "regimes/cuts.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::regimes {
namespace {

constexpr std::int64_t scales_per_band = 4;
constexpr std::int64_t crossing_bins = 64;
// The best of many cuts of an unchanging series seldom reaches 5 standard errors, or 6 on one
// scale.
constexpr double least_z_score = 5.5;
constexpr double least_z_score_on_one_scale = 7;
// At a cut that is given, not chosen.
constexpr double least_z_score_nearby = 5;
// Worth a closer look.
constexpr double promising_z_score = 3.5;
// A long series makes the slightest difference significant, so these bound its size.
constexpr double least_separation = 0.08;
constexpr double clear_separation = 0.5;
constexpr double least_difference = 2e-4;
constexpr double least_weekly_difference = 0.01;

// The scale of `band` on which the cut stands out most.
const Arcs& clearest_of(std::span<const Arcs> band, Interval interval, std::int64_t cut) {
  std::vector<double> scores;
  for (const Arcs& arcs : band) {
    scores.push_back(count_crossings({&arcs, 1}, interval, cut, crossing_bins).z_score());
  }
  return band[std::max_element(scores.begin(), scores.end()) - scores.begin()];
}

}  // namespace

CutJudge::CutJudge(const RunningSums& series, const ShapeOptions& options, const Plan& plan,
                   const Execution& execution)
    : series_(series), execution_(execution), options_(options) {
  for (const Scale& scale : plan.scales) {
    if (fewest_windows * scale.samples() > series.size()) break;
    check_stop(execution);
    arcs_.push_back(find_arcs(series, {0, series.size()}, scale, plan.join_points, execution));
  }
  spare_joins_ = std::ssize(arcs_) * plan.join_points / (2 * closer_points);
}

std::optional<Split> CutJudge::best_split(Interval interval) {
  const std::int64_t margin = std::max(options_.shortest, interval.length() / 16);
  const Interval allowed{interval.first + margin, interval.end - margin + 1};
  if (allowed.length() <= 0) return std::nullopt;
  std::optional<Split> best;
  std::optional<Split> promising;
  for (int first = 0; first < std::ssize(arcs_); first += 2) {
    const std::span<const Arcs> scales = band(first, interval);
    // The band before held the first two of these.
    if (std::ssize(scales) <= (first > 0 ? 2 : 0)) break;
    const auto cut = thinnest_cut(scales, interval, allowed);
    if (!cut) continue;
    Split split{.at = *cut, .model = first, .tested = interval};
    const Crossings crossings = count_crossings(witnesses(split), interval, *cut, crossing_bins);
    split.evidence = crossings.z_score();
    if (is_change(crossings)) {
      if (!best || split.evidence > best->evidence) best = split;
    } else if (crossings.separation() >= clear_separation &&
               split.evidence > (promising ? promising->evidence : promising_z_score)) {
      promising = split;
    }
  }
  return best || !promising ? best : retried(*promising, allowed);
}

std::int64_t CutJudge::place(const Split& split, std::int64_t points) const {
  const Arcs& clearest = clearest_of(witnesses(split), split.tested, split.at);
  const Scale scale = clearest.scale;
  std::int64_t at = split.at;
  Interval zone = split.tested;
  for (double stride = clearest.stride; stride > 0;) {
    const std::int64_t reach = std::llround(std::max(4 * stride, points * scale.step / 2 - 1));
    zone = {std::max(at - reach, zone.first), std::min(at + reach, zone.end)};
    if (zone.length() < fewest_windows * scale.samples()) break;
    const Arcs arcs = find_arcs(series_, zone, scale, points, execution_);
    const std::int64_t doubt = std::llround(2 * stride + scale.samples());
    const auto cut = thinnest_cut({&arcs, 1}, zone, {at - doubt, at + doubt});
    if (!cut) break;
    // Fewer windows may no longer show the change, as when they span less than a cycle.
    if (count_crossings({&arcs, 1}, zone, *cut, crossing_bins).z_score() < promising_z_score) break;
    at = *cut;
    stride = arcs.stride <= stride / 1.5 ? arcs.stride : 0;
  }
  return at;
}

bool CutJudge::is_abrupt(const Split& split, std::int64_t at, std::int64_t points) const {
  const Interval before{split.tested.first, at};
  const Interval after{at, split.tested.end};
  if (!series_.wanders(before) && !series_.wanders(after)) return true;
  const std::int64_t shorter = std::min(before.length(), after.length());
  const Scale scale = clearest_of(witnesses(split), split.tested, split.at).scale;
  const std::int64_t reach =
      std::max<std::int64_t>({shorter / 8, 3 * options_.shortest / 2,
                              std::llround(fewest_windows / 2 * scale.samples()) + 1});
  if (reach >= shorter) return true;
  const Interval nearby{at - reach, at + reach};
  std::vector<Arcs> arcs;
  for (const Arcs& wide : band(split.model, nearby)) {
    arcs.push_back(find_arcs(series_, nearby, wide.scale, points, execution_));
  }
  return count_crossings(arcs, nearby, at, crossing_bins).z_score() >= least_z_score_nearby;
}

double CutJudge::separation(const Split& split) const {
  // A closer join may have moved the cut to where these arcs see little.
  return std::max(
      count_crossings(witnesses(split), split.tested, split.at, crossing_bins).separation(),
      least_separation);
}

bool CutJudge::is_change(const Crossings& crossings) const {
  const double separation = crossings.separation();
  if (crossings.z_score() < least_z_score || separation < least_separation) return false;
  // Neighbors that cross are about as near as those that do not, so this product tells by how much
  // the shapes on the two sides differ.
  const double difference = separation * crossings.mismatch;
  return separation >= clear_separation ||
         difference >= (options_.follows_week ? least_weekly_difference : least_difference);
}

std::span<const Arcs> CutJudge::band(std::int64_t first, Interval interval) const {
  std::int64_t end = first;
  while (end < std::min(first + scales_per_band, std::ssize(arcs_)) &&
         fewest_windows * arcs_[end].scale.samples() <= interval.length()) {
    ++end;
  }
  return std::span(arcs_).subspan(first, end - first);
}

std::span<const Arcs> CutJudge::witnesses(const Split& split) const {
  const std::int64_t shorter = std::min(split.at - split.tested.first, split.tested.end - split.at);
  std::span<const Arcs> scales = band(split.model, split.tested);
  while (scales.size() > 1 && 3 * scales.back().scale.samples() > shorter) {
    scales = scales.first(scales.size() - 1);
  }
  return scales;
}

std::optional<Split> CutJudge::retried(Split split, Interval allowed) {
  const Interval interval = split.tested;
  if (spare_joins_ == 0 || 3 * interval.length() > series_.size()) return std::nullopt;
  --spare_joins_;
  const Scale scale = clearest_of(witnesses(split), interval, split.at).scale;
  const Arcs arcs = find_arcs(series_, interval, scale, closer_points, execution_);
  const auto cut = thinnest_cut({&arcs, 1}, interval, allowed);
  if (!cut) return std::nullopt;
  const Crossings crossings = count_crossings({&arcs, 1}, interval, *cut, crossing_bins);
  if (crossings.z_score() < least_z_score_on_one_scale ||
      crossings.separation() < clear_separation) {
    return std::nullopt;
  }
  split.at = *cut;
  split.evidence = crossings.z_score();
  return split;
}

}  // namespace kalta::regimes
