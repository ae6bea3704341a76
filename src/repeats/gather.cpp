#include "repeats/gather.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "repeats/plan.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

constexpr double weakest_match = 0.5;

// A rough match of half that may still reach it once aligned. Of the rest, only the best matters.
std::vector<Likeness> peaks_of(const Signal& signal, std::span<const double> means,
                               std::int64_t start, std::int64_t length,
                               const Execution& execution) {
  const Grain grain = Grain::coarsest(length, means_in_pattern);
  const Shape shape(signal, start, length, grain);
  const std::vector<double> row = shape.correlations(means, execution);
  const std::int64_t reach = grain.count / 6;
  std::vector<Likeness> peaks;
  for (std::int64_t i = 0; i < std::ssize(row); ++i) {
    if (row[i] < weakest_match / 2) continue;
    const auto from = row.begin() + std::max<std::int64_t>(i - reach, 0);
    const auto to = row.begin() + std::min(i + reach + 1, std::ssize(row));
    const std::int64_t other = i * grain.step;
    if (std::max_element(from, to) == row.begin() + i && std::abs(other - start) > length / 4 &&
        signal.can_occur(other, length)) {
      peaks.push_back(shape.aligned(other, grain.step));
    }
  }
  sort_by_likeness(peaks);
  return peaks;
}

}  // namespace

Pattern gather(const Signal& signal, std::span<const double> means, std::int64_t start,
               std::int64_t length, const Execution& execution) {
  const std::vector<Likeness> peaks = peaks_of(signal, means, start, length, execution);
  const auto remoteness = [&](std::int64_t rank) {
    const double correlation = rank < std::ssize(peaks) ? peaks[rank].correlation : 0;
    return std::log(1 - correlation + 1e-3);
  };
  Pattern pattern{length, {start}};
  std::set<std::int64_t> taken{start};
  std::int64_t matches = 0;
  for (std::int64_t rank = 0; rank < std::ssize(peaks); ++rank) {
    const auto [other, correlation] = peaks[rank];
    const auto next = taken.lower_bound(other - exclusion_for(length));
    if (next != taken.end() && *next <= other + exclusion_for(length)) break;
    if (correlation < weakest_match) break;
    taken.insert(other);
    const double distinctness = std::pow(rank + 1, 1) * (remoteness(rank + 1) - remoteness(rank));
    if (distinctness <= pattern.distinctness) continue;
    pattern.distinctness = distinctness;
    matches = rank + 1;
  }
  if (matches) pattern.distinctness *= std::pow(matches, 0.5 - 1) * std::pow(length, 0);
  for (const Likeness& peak : std::span(peaks).first(matches)) pattern.starts.push_back(peak.start);
  return pattern;
}

}  // namespace kalta::repeats
