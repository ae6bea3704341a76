#include "scan/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kalta/surrogates.hpp"
#include "mining/values.hpp"
#include "scan/neighbors.hpp"
#include "scan/stages.hpp"

namespace kalta::scanning {
namespace {

constexpr std::int64_t shortest_stretch = 4096;
constexpr std::int64_t longest_stretch = 16'384;
constexpr std::int64_t surrogates_at_a_time = 32;
// The spectrum has all but settled by then.
constexpr int iterations = 10;

// log(1 - correlation). Among unrelated windows, the number of pairs below a value of this grows
// exponentially with the value.
double remoteness(double distance, std::int64_t window) {
  return std::log(std::max(distance * distance / (2.0 * window), 1e-12));
}

// Turns the closest pairs of stretches into those of series with `growth` times as many pairs. Such
// minima follow Gumbel's law: they fall by its scale times the logarithm of the growth. The scale
// is itself estimated from them, so they are spread further by the standard error of that fall.
void extrapolate(std::vector<double>& closest, double growth) {
  const auto count = static_cast<double>(closest.size());
  const double mean = std::accumulate(closest.begin(), closest.end(), 0.0) / count;
  double squares = 0;
  for (const double value : closest) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / std::max(count - 1, 1.0));
  const double deviations = std::log(growth) * std::sqrt(6.0) / std::numbers::pi;
  const double widening = std::sqrt(1 + deviations * (1.14 + 1.1 * deviations) / count);
  for (double& value : closest) value = mean - deviations * deviation + widening * (value - mean);
}

}  // namespace

double pairs_within(std::span<const double> distances, std::int64_t window, std::int64_t piece) {
  const std::int64_t windows = std::ssize(distances);
  const double pieces = std::ceil(static_cast<double>(windows) / piece);
  const double apart =
      std::max(mining::count_finite(distances) / pieces - exclusion_for(window), 1.0);
  return pieces * apart * apart / 2;
}

std::vector<double> motif_p_values(std::span<const double> values, std::int64_t window,
                                   const std::vector<Motif>& motifs, double pairs,
                                   std::int64_t surrogates, const Execution& execution) {
  if (motifs.empty() || surrogates == 0 || 4 * window > longest_stretch) return {};
  const std::int64_t size = std::ssize(values);
  const std::int64_t length =
      std::min(std::clamp(8 * window, shortest_stretch, longest_stretch), size);
  const std::int64_t centre = motifs.front().occurrences.front().start + window / 2;
  const auto stretch =
      values.subspan(std::clamp<std::int64_t>(centre - length / 2, 0, size - length), length);

  std::vector<double> closest;
  double own_pairs = pairs;
  Stages stages(execution);
  Execution on_cpu{.threads = execution.threads, .stop = execution.stop};
  on_cpu.device = execution.device.backend() == Backend::cpu ? execution.device : Device("cpu");
  for (std::int64_t done = 0; done < surrogates; done += surrogates_at_a_time) {
    const std::int64_t count = std::min(surrogates_at_a_time, surrogates - done);
    const auto series = kalta::surrogates(stretch, count,
                                          {.method = SurrogateMethod::iaaft_differences,
                                           .seed = static_cast<std::uint64_t>(done),
                                           .max_iterations = iterations},
                                          on_cpu);
    const std::vector<SeriesView> views(series.begin(), series.end());
    for (const MatrixProfile& profile :
         matrix_profiles(views, window, {.exclusion = exclusion_for(window)},
                         stages.until(static_cast<double>(done + count) / surrogates))) {
      const double least = std::ranges::min(profile.distance);
      if (!std::isfinite(least)) return {};
      closest.push_back(remoteness(least, window));
      own_pairs = pairs_within(profile.distance, window, length);
    }
  }
  extrapolate(closest, pairs / own_pairs);

  std::vector<double> p_values;
  for (const Motif& motif : motifs) {
    const double own = remoteness(motif.occurrences[1].distance, window);
    const auto as_close =
        std::ranges::count_if(closest, [&](double value) { return value <= own; });
    p_values.push_back((as_close + 1.0) / (surrogates + 1));
  }
  return p_values;
}

}  // namespace kalta::scanning
