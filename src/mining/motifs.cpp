#include "kalta/motifs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/monitor.hpp"
#include "kalta/error.hpp"
#include "mining/ranking.hpp"
#include "mining/values.hpp"
#include "mining/window_distances.hpp"

namespace kalta {
namespace {

void check_arguments(const SeriesView& series, const MatrixProfile& profile,
                     const MotifOptions& options) {
  mining::check_request("motifs", profile, options.top);
  if (!profile.self_join || series.size() - profile.window + 1 != std::ssize(profile.distance)) {
    throw InvalidArgument(
        fmt::format("motifs: the profile is not a self-join of these {} points; pass "
                    "matrix_profile(series, window)",
                    series.size()));
  }
  if (options.radius && !(*options.radius >= 0)) {
    throw InvalidArgument(fmt::format("motifs: radius is {}; use 0 or more", *options.radius));
  }
}

// The edges of two stuck runs match each other as perfectly as their middles do.
mining::Vacancies without_stuck_windows(std::span<const double> values, std::int64_t window) {
  mining::Vacancies vacancies(std::ssize(values) - window + 1);
  const std::int64_t majority = window / 2 + 1;
  for (const mining::Run run : mining::constant_runs(values, window)) {
    vacancies.take(run.start + majority - window, run.end() - majority);
  }
  return vacancies;
}

// Twice the pair's distance alone would take in everything in noise, and next to nothing where the
// closest of many pairs is very close.
double default_radius(double pair_distance, std::span<const double> distances) {
  const double typical = mining::quantile(distances, 0.5);
  return std::clamp(2 * pair_distance, typical / 4, typical / 2);
}

}  // namespace

std::vector<Motif> motifs(SeriesView series, const MatrixProfile& profile,
                          const MotifOptions& options, const Execution& execution) {
  check_arguments(series, profile, options);
  const mining::ScaledValues scaled(series);
  const std::int64_t spacing =
      std::min(std::max(profile.window / 2, profile.exclusion.value_or(0)), series.size());
  mining::Vacancies vacancies = without_stuck_windows(scaled.values, profile.window);
  detail::Monitor monitor("motifs", execution, static_cast<double>(options.top));

  std::vector<Motif> found;
  for (const std::int64_t first : mining::ranked(profile.distance, mining::Order::lowest_first)) {
    if (std::ssize(found) == options.top) break;
    const std::int64_t second = profile.index[first];
    if (!vacancies.is_free(first) || !vacancies.is_free(second)) continue;
    if (std::abs(first - second) <= spacing) continue;

    std::vector<double> distances = mining::window_distances(scaled.values, first, profile.window,
                                                             profile.normalize, execution, monitor);
    if (!profile.normalize) {
      for (double& distance : distances) distance = std::ldexp(distance, scaled.exponent);
    }
    Motif& motif = found.emplace_back();
    motif.radius =
        options.radius ? *options.radius : default_radius(profile.distance[first], distances);
    const auto add = [&](std::int64_t start, double distance) {
      motif.occurrences.push_back({start, distance});
      vacancies.take(start - spacing, start + spacing);
    };
    add(first, 0);
    add(second, profile.distance[first]);
    std::replace_if(
        distances.begin(), distances.end(), [&](double d) { return d > motif.radius; }, NAN);
    for (const std::int64_t start : mining::ranked(distances, mining::Order::lowest_first)) {
      if (vacancies.is_free(start)) add(start, distances[start]);
    }
  }
  monitor.finish();
  return found;
}

}  // namespace kalta
