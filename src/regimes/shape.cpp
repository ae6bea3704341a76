#include "regimes/shape.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "regimes/arcs.hpp"
#include "regimes/crossings.hpp"
#include "regimes/search.hpp"

namespace kalta::regimes {
namespace {

constexpr std::int64_t scales_per_band = 4;
constexpr std::int64_t crossing_bins = 64;
constexpr double least_z_score = 6;
constexpr double clear_separation = 0.5;
constexpr double least_visible = 0.02;

class ShapeTest {
 public:
  ShapeTest(std::span<const Arcs> arcs, std::int64_t shortest) : arcs_(arcs), shortest_(shortest) {}

  // The best cut of any band of scales. Its model is the band's first scale.
  [[nodiscard]] std::optional<Split> best_split(Interval interval) const {
    std::optional<Split> best;
    for (int first = 0; first < std::ssize(arcs_); first += 2) {
      const std::span<const Arcs> scales = band(first, interval);
      if (scales.empty() || (first > 0 && scales.size() <= 2)) break;
      const std::int64_t margin = std::max<std::int64_t>(shortest_, interval.length() / 16);
      const auto cut =
          thinnest_cut(scales, interval, {interval.first + margin, interval.end - margin + 1});
      if (!cut) continue;
      const Crossings crossings = count_crossings(scales, interval, *cut, crossing_bins);
      if (!is_clear(crossings) || (best && best->evidence >= crossings.z_score())) continue;
      best = Split{*cut, crossings.z_score(), first, interval};
    }
    return best;
  }

  // The scales from `first` on that fit into `interval`.
  [[nodiscard]] std::span<const Arcs> band(std::int64_t first, Interval interval) const {
    std::int64_t end = first;
    while (end < std::min(first + scales_per_band, std::ssize(arcs_)) &&
           fewest_windows * arcs_[end].scale.samples() <= interval.length()) {
      ++end;
    }
    return arcs_.subspan(first, end - first);
  }

 private:
  static bool is_clear(const Crossings& crossings) {
    const double separation = crossings.separation();
    return crossings.z_score() >= least_z_score &&
           (separation >= clear_separation || separation * crossings.mismatch >= least_visible) &&
           separation >= 0.1;
  }

  std::span<const Arcs> arcs_;
  std::int64_t shortest_;
};

// A split from a narrow interval must also divide the whole of its two regimes, which place it
// better. The weakest are tried first, since each that goes widens its neighbours' regimes.
void confirm(std::vector<Split>& splits, const ShapeTest& test, std::int64_t size,
             const Execution& execution) {
  for (int round = 0; round < 3; ++round) {
    std::vector<bool> tried(splits.size());
    for (;;) {
      std::size_t weakest = splits.size();
      for (std::size_t i = 0; i < splits.size(); ++i) {
        if (tried[i] || splits[i].tested == between_neighbors(splits, i, size)) continue;
        if (weakest == splits.size() || splits[i].evidence < splits[weakest].evidence) weakest = i;
      }
      if (weakest == splits.size()) break;
      check_stop(execution);
      if (const auto split = test.best_split(between_neighbors(splits, weakest, size))) {
        splits[weakest] = *split;
        tried[weakest] = true;
      } else {
        splits.erase(splits.begin() + weakest);
        tried.erase(tried.begin() + weakest);
      }
    }
  }
}

// Excerpts place a change only to within a few of their strides, so look again, ever closer.
std::int64_t zoom_in(std::span<const double> values, const Split& split, std::span<const Arcs> band,
                     std::int64_t points, const Execution& execution) {
  const auto separation = [&](const Arcs& arcs) {
    return count_crossings({&arcs, 1}, split.tested, split.at, crossing_bins).z_score();
  };
  const Arcs& clearest = *std::max_element(
      band.begin(), band.end(), [&](auto& a, auto& b) { return separation(a) < separation(b); });
  std::int64_t at = split.at;
  Interval zone = split.tested;
  for (double stride = clearest.stride; stride > 0;) {
    const std::int64_t reach =
        std::llround(std::max(4 * stride, points * clearest.scale.step / 2 - 1));
    const Interval closer{std::max(at - reach, zone.first), std::min(at + reach, zone.end)};
    if (closer.length() < fewest_windows * clearest.scale.samples()) break;
    const Arcs arcs = find_arcs(values, closer, clearest.scale, points, execution);
    const std::int64_t doubt = std::llround(2 * stride + clearest.scale.samples());
    const auto cut =
        thinnest_cut({&arcs, 1}, closer, {std::max(at - doubt, closer.first + 1), at + doubt});
    // Fewer windows may no longer show the change, as when they span less than a cycle.
    if (!cut ||
        count_crossings({&arcs, 1}, closer, *cut, crossing_bins).z_score() < least_z_score / 2)
      break;
    at = *cut;
    zone = closer;
    stride = arcs.stride <= stride / 1.5 ? arcs.stride : 0;
  }
  return at;
}

}  // namespace

std::vector<Boundary> find_shape_changes(std::span<const double> values, std::int64_t shortest,
                                         const Plan& plan, const Execution& execution) {
  std::vector<double> present;
  present.reserve(values.size());
  std::copy_if(values.begin(), values.end(), std::back_inserter(present),
               [](double value) { return !std::isnan(value); });
  const std::int64_t size = std::ssize(present);
  if (size < 2 * shortest) return {};

  std::vector<Arcs> arcs;
  for (const Scale& scale : plan.scales) {
    if (fewest_windows * scale.samples() > size) break;
    check_stop(execution);
    arcs.push_back(find_arcs(present, {0, size}, scale, plan.join_points, execution));
  }
  const ShapeTest test(arcs, shortest);
  // Narrower intervals hold too few arcs to pass.
  const std::int64_t narrowest =
      std::max<std::int64_t>(4 * shortest, 256 * size / plan.join_points);
  std::vector<Split> splits = search_splits(
      size, narrowest, [&](Interval interval) { return test.best_split(interval); }, execution);
  confirm(splits, test, size, execution);

  std::vector<Boundary> boundaries;
  for (const Split& split : splits) {
    const std::span<const Arcs> band = test.band(split.model, split.tested);
    const std::int64_t points =
        std::max<std::int64_t>(plan.join_points / (std::ssize(splits) + 1), 1024);
    boundaries.push_back({zoom_in(present, split, band, points, execution),
                          count_crossings(band, split.tested, split.at, crossing_bins).separation(),
                          Change::shape});
  }
  std::sort(boundaries.begin(), boundaries.end(),
            [](const Boundary& a, const Boundary& b) { return a.sample < b.sample; });
  std::int64_t sample = -1;
  std::int64_t rank = -1;
  for (Boundary& boundary : boundaries) {
    while (rank < boundary.sample) rank += !std::isnan(values[++sample]);
    boundary.sample = sample;
  }
  return boundaries;
}

}  // namespace kalta::regimes
