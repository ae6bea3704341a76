#include "regimes/crossings.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kalta::regimes {

std::optional<std::int64_t> thinnest_cut(std::span<const Arcs> band, Interval interval,
                                         Interval allowed) {
  // Cells of a power of two keep the work in proportion to the arcs, however long the interval.
  int shift = 0;
  while (interval.length() >> shift > 8192) ++shift;
  const std::int64_t cells = (interval.length() >> shift) + 1;
  std::vector<double> opening(cells);
  std::vector<double> closing(cells);
  double total = 0;
  for (const Arcs& arcs : band) {
    arcs.for_each_within(interval, [&](const Arc& arc) {
      opening[(arc.earlier - interval.first) >> shift] += arcs.weight;
      closing[(arc.later - interval.first) >> shift] += arcs.weight;
      total += arcs.weight;
    });
  }
  std::optional<std::int64_t> best;
  double highest = 0;
  double opened = 0;
  double closed = 0;
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    const std::int64_t at = interval.first + (cell << shift);
    const double ends_before = opened + closed;
    const double by_chance = ends_before * (2 * total - ends_before) / (2 * total);
    if (at >= allowed.first && at < allowed.end && by_chance > 1e-6 * total) {
      // The root leans towards the middle, since few arcs near an end can all stay there by chance.
      const double score = (1 - (opened - closed) / by_chance) * std::sqrt(std::sqrt(by_chance));
      if (score > highest) {
        highest = score;
        best = at;
      }
    }
    opened += opening[cell];
    closed += closing[cell];
  }
  return best;
}

double Crossings::separation() const { return expected > 0 ? 1 - observed / expected : 0; }

double Crossings::z_score() const {
  return variance > 0 ? (expected - observed) / std::sqrt(variance) : 0;
}

Crossings count_crossings(std::span<const Arcs> band, Interval interval, std::int64_t cut,
                          std::int64_t bins) {
  const std::int64_t width = (interval.length() - 1) / bins + 1;
  const std::int64_t bins_before = (cut - interval.first + width - 1) / width;
  const std::int64_t origin = cut - bins_before * width;
  const std::int64_t count = (interval.end - 1 - origin) / width + 1;
  const double per_sample = 1.0 / width;
  const auto bin_of = [&](std::int64_t at) {
    return static_cast<std::int64_t>((at - origin + 0.5) * per_sample);
  };

  Crossings crossings;
  double total = 0;
  std::vector<double> weights(count * count);
  for (const Arcs& arcs : band) {
    arcs.for_each_within(interval, [&](const Arc& arc) {
      weights[bin_of(arc.earlier) * count + bin_of(arc.later)] += arcs.weight;
      crossings.mismatch += arcs.weight * arc.mismatch;
      total += arcs.weight;
    });
  }
  if (total == 0) return {};
  crossings.mismatch /= total;

  std::vector<double> filled(count, 1);
  filled.front() -= (interval.first - origin) * per_sample;
  filled.back() -= (origin + count * width - interval.end) * per_sample;
  for (std::int64_t lag = 1; lag < count; ++lag) {
    double weight = 0;
    double area = 0;
    double crossing_area = 0;
    for (std::int64_t i = 0, j = lag; j < count; ++i, ++j) {
      weight += weights[i * count + j];
      area += filled[i] * filled[j];
      if (i >= bins_before || j < bins_before) continue;
      crossing_area += filled[i] * filled[j];
      crossings.observed += weights[i * count + j];
    }
    double squares = 0;
    for (std::int64_t i = 0, j = lag; j < count; ++i, ++j) {
      const double excess = weights[i * count + j] - weight * filled[i] * filled[j] / area;
      squares += excess * excess;
    }
    const double chance = crossing_area / area;
    crossings.expected += weight * chance;
    crossings.variance += squares * chance * (1 - chance);
  }
  return crossings;
}

}  // namespace kalta::regimes
