#include "kalta/segment.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "mining/matches.hpp"
#include "mining/ranking.hpp"

namespace kalta {
namespace {

const detail::Operation segment_call{"segment"};

enum class Arcs { both_ways, forwards };

/// `index` holds each window's neighbor plus `start`, or -1. An arc from i to j passes over the
/// windows from i up to j. By chance a window's neighbor is any of those that take part.
std::vector<double> corrected_arcs(const std::vector<std::int64_t>& index, std::int64_t start,
                                   std::int64_t stride, Arcs arcs) {
  const std::int64_t windows = std::ssize(index) / stride;
  std::vector<double> curve(windows);
  double after = 0;
  for (std::int64_t i = 0; i < windows; ++i) {
    if (index[i * stride] < 0) continue;
    const std::int64_t j = index[i * stride] - start;
    ++curve[std::min(i, j)];
    --curve[std::max(i, j)];
    ++after;
  }
  const double either_way = 2 / after;
  double passing = 0;
  double chance_each = 0;
  for (std::int64_t i = 0; i < windows; ++i) {
    passing += curve[i];
    if (index[i * stride] >= 0 && --after > 0) {
      chance_each += arcs == Arcs::forwards ? 1 / after : either_way;
    }
    const double expected = chance_each * after;
    curve[i] = passing < expected ? passing / expected : 1;
  }
  return curve;
}

Segmentation find_boundaries(std::vector<double> curve, std::int64_t start, std::int64_t window,
                             const SegmentOptions& options) {
  segment_call.require_at_least("regimes", options.regimes, 1);
  segment_call.require_at_least("margin", options.margin.value_or(0), 0);
  if (std::isnan(options.threshold))
    segment_call.refuse("threshold is NaN; use a number from 0 to 1");
  const std::int64_t windows = std::ssize(curve);
  const std::int64_t margin =
      std::min(options.margin.value_or(5 * std::min(window, windows)), windows);
  std::fill_n(curve.begin(), margin, 1);
  std::fill_n(curve.rbegin(), margin, 1);

  Segmentation found{.curve = std::move(curve), .start = start};
  const double highest = std::nextafter(std::min(options.threshold, 1.0), -1.0);
  const mining::Wanted wanted{options.regimes - 1, std::max<std::int64_t>(margin - 1, 0), highest};
  for (const Match& dip : mining::best_matches(found.curve, wanted)) {
    found.boundaries.push_back(start + dip.start);
  }
  return found;
}

}  // namespace

Segmentation segment(const MatrixProfile& profile, const SegmentOptions& options) {
  mining::check_request(segment_call.name, profile, 0);
  if (!profile.self_join) {
    segment_call.refuse("the profile joins two series; pass matrix_profile(series, window)");
  }
  return find_boundaries(corrected_arcs(profile.index, 0, profile.k, Arcs::both_ways), 0,
                         profile.window, options);
}

Segmentation segment(StreamingProfile& stream, const SegmentOptions& options,
                     const Execution& execution) {
  const StreamNeighbors right = stream.right(execution);
  return find_boundaries(
      corrected_arcs(right.index, right.start, stream.options().k, Arcs::forwards), right.start,
      stream.window(), options);
}

}  // namespace kalta
