#include "repeats/gather.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "repeats/plan.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

constexpr double weakest_match = 0.5;
constexpr double weakest_lookalike = 0.8;
// In 1 - correlation, as a multiple of the best match's.
constexpr double farthest_lookalike = 8;
// More would let any part of a cycle outrank what is rare.
constexpr std::int64_t most_matches_counted = 4;

// The windows that match better than those around them, the best first.
std::vector<Likeness> peaks_of(const Signal& signal, std::span<const double> means,
                               std::int64_t start, std::int64_t length,
                               const Execution& execution) {
  const Grain grain = pattern_grain(length);
  const Shape shape(signal, start, length, grain);
  const std::vector<double> row = shape.correlations(means, execution);
  const std::int64_t reach = grain.count / 6;
  std::vector<Likeness> peaks;
  for (std::int64_t i = 0; i < std::ssize(row); ++i) {
    // Alignment can double a correlation.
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

Gathered gather(const Signal& signal, std::span<const double> means, detail::Run window,
                const Execution& execution, std::int64_t most_occurrences) {
  const std::int64_t start = window.start;
  const std::int64_t length = window.length;
  const std::vector<Likeness> peaks = peaks_of(signal, means, start, length, execution);
  const auto remoteness = [&](std::int64_t rank) {
    const double correlation = rank < std::ssize(peaks) ? peaks[rank].correlation : 0;
    return std::log(1 - correlation + least_remoteness);
  };
  Pattern pattern{length, {start}};
  std::set<std::int64_t> taken{start};
  std::int64_t matches = 0;
  for (std::int64_t rank = 0; rank < std::min(std::ssize(peaks), most_occurrences - 1); ++rank) {
    const auto [other, correlation] = peaks[rank];
    const auto next = taken.lower_bound(other - exclusion_for(length));
    if (next != taken.end() && *next <= other + exclusion_for(length)) break;
    if (correlation < weakest_match) break;
    taken.insert(other);
    const double distinctness = std::sqrt(std::min(rank + 1, most_matches_counted)) *
                                (remoteness(rank + 1) - remoteness(rank));
    if (distinctness <= pattern.distinctness) continue;
    pattern.distinctness = distinctness;
    matches = rank + 1;
  }
  for (const Likeness& peak : std::span(peaks).first(matches)) pattern.starts.push_back(peak.start);
  std::vector<std::int64_t> lookalikes{start};
  for (std::int64_t rank = 0; rank < std::ssize(peaks); ++rank) {
    const bool is_alike = remoteness(rank) <= remoteness(0) + std::log(farthest_lookalike) &&
                          peaks[rank].correlation >= weakest_lookalike;
    if (rank >= matches && !is_alike) break;
    lookalikes.push_back(peaks[rank].start);
  }
  return {std::move(pattern), std::move(lookalikes)};
}

}  // namespace kalta::repeats
