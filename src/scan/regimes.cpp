#include "scan/regimes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "mining/ranking.hpp"
#include "scan/neighbors.hpp"

namespace kalta::scanning {
namespace {

// In windows' lengths.
constexpr std::int64_t shortest_regime = 6;
constexpr std::int64_t shortest_reach = 8;
// Neighbouring windows match alike, so a window's length of arcs is about one piece of evidence.
constexpr std::int64_t lowest_shoulder = 4;
// A dip has at most this share of the arcs on its shoulders.
constexpr double deepest_share = 0.2;

// For each window, the arcs that pass over it from a window to a match at most `reach` away.
std::vector<std::int64_t> arc_counts(const std::vector<std::int64_t>& index, std::int64_t reach) {
  std::vector<std::int64_t> counts(index.size());
  for (std::int64_t i = 0; i < std::ssize(index); ++i) {
    if (index[i] < 0 || std::abs(index[i] - i) > reach) continue;
    ++counts[std::min(i, index[i])];
    --counts[std::max(i, index[i])];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

// How high the counts climb within `distance` on one side of `dip`, before they fall lower.
std::int64_t shoulder(const std::vector<std::int64_t>& counts, std::int64_t dip,
                      std::int64_t direction, std::int64_t distance) {
  std::int64_t highest = counts[dip];
  for (std::int64_t i = dip + direction;
       i >= 0 && i < std::ssize(counts) && std::abs(i - dip) < distance; i += direction) {
    if (counts[i] < counts[dip] || (counts[i] == counts[dip] && direction > 0)) break;
    highest = std::max(highest, counts[i]);
  }
  return highest;
}

void add_dips(const MatrixProfile& profile, std::int64_t reach, std::vector<Boundary>& dips) {
  const std::vector<std::int64_t> counts = arc_counts(profile.index, reach);
  const std::int64_t margin = shortest_regime * profile.window;
  for (std::int64_t i = margin; i < std::ssize(counts) - margin; ++i) {
    if (counts[i - 1] < counts[i] || counts[i + 1] <= counts[i]) continue;
    const std::int64_t lower =
        std::min(shoulder(counts, i, -1, reach / 2), shoulder(counts, i, 1, reach / 2));
    if (lower < lowest_shoulder * profile.window || counts[i] > deepest_share * lower) continue;
    // The quarter window favours the dip that more arcs bear out.
    dips.push_back({i + profile.window / 2, 1 - (counts[i] + profile.window / 4.0) / lower});
  }
}

}  // namespace

std::vector<Boundary> find_boundaries(const MatrixProfile& profile) {
  std::vector<Boundary> dips;
  for (auto reach = std::ssize(profile.index); reach >= shortest_reach * profile.window;
       reach /= 2) {
    add_dips(profile, reach, dips);
  }
  std::ranges::stable_sort(dips, std::greater(), &Boundary::strength);
  mining::Vacancies vacancies(std::ssize(profile.index));
  const std::int64_t margin = shortest_regime * profile.window;
  std::vector<Boundary> boundaries;
  for (const Boundary& dip : dips) {
    if (!vacancies.is_free(dip.sample)) continue;
    boundaries.push_back(dip);
    vacancies.take(dip.sample - margin, dip.sample + margin);
  }
  return boundaries;
}

std::vector<Boundary> find_boundaries(std::span<const double> values, std::int64_t window,
                                      std::int64_t size, const Execution& execution) {
  const std::int64_t length = 2 * window;
  const std::int64_t count = std::max<std::int64_t>(size / length, 1);
  const std::int64_t stride = std::ssize(values) / count;
  std::vector<double> excerpts;
  for (std::int64_t i = 0; i < count; ++i) {
    excerpts.insert(excerpts.end(), &values[i * stride], &values[i * stride] + length - 1);
    excerpts.push_back(NAN);
  }
  std::vector<Boundary> boundaries = find_boundaries(
      join_within(excerpts, window, std::ssize(excerpts), {.exclusion = window}, execution));
  for (Boundary& boundary : boundaries) boundary.sample = boundary.sample * stride / length;
  return boundaries;
}

}  // namespace kalta::scanning
