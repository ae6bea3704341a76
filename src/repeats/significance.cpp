#include "repeats/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/monitor.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/surrogates.hpp"
#include "mining/operation.hpp"
#include "repeats/plan.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

constexpr std::int64_t fewest_means_in_test = 128;
constexpr std::int64_t surrogates_at_a_time = 32;
// The spectrum has all but settled by then.
constexpr int iterations = 10;
constexpr double lengths_tried = 30;

// Among unrelated windows, the number of pairs below a value of this grows exponentially with it.
double remoteness_of(double correlation) { return std::log(std::max(1 - correlation, 1e-12)); }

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

double pairs_within(std::span<const double> means, std::int64_t window, std::int64_t pieces) {
  double windows = 0;
  std::int64_t streak = 0;
  for (const double mean : means) {
    streak = std::isnan(mean) ? 0 : streak + 1;
    if (streak >= window) ++windows;
  }
  const double apart = std::max(windows / pieces - exclusion_for(window), 1.0);
  return pieces * apart * apart / 2;
}

// Empty if one of them holds no pair.
std::vector<double> closest_in_surrogates(std::span<const double> stretch, std::int64_t window,
                                          std::int64_t surrogates, const Execution& execution) {
  detail::Monitor monitor("scan", execution, static_cast<double>(surrogates));
  std::vector<double> closest;
  for (std::int64_t done = 0; done < surrogates; done += surrogates_at_a_time) {
    const std::int64_t count = std::min(surrogates_at_a_time, surrogates - done);
    const auto series = kalta::surrogates(stretch, count,
                                          {.method = SurrogateMethod::iaaft_differences,
                                           .seed = static_cast<std::uint64_t>(done),
                                           .max_iterations = iterations},
                                          on_cpu(execution));
    const std::vector<SeriesView> views(series.begin(), series.end());
    for (const MatrixProfile& profile :
         matrix_profiles(views, window, {.exclusion = exclusion_for(window)},
                         mining::as_step(execution, monitor, static_cast<double>(count)))) {
      const double least = std::ranges::min(profile.distance);
      if (!std::isfinite(least)) return {};
      closest.push_back(remoteness_of(1 - least * least / (2.0 * window)));
    }
  }
  monitor.finish();
  return closest;
}

// The surrogates' pairs lie on a grid of means, so the motif's must not gain by a finer alignment.
double correlation_on_grid(const Signal& signal, const Repeat& motif, Grain grain) {
  const std::int64_t first = motif.starts[0];
  const std::int64_t lag = motif.starts[1] - first;
  const std::int64_t below = lag - (lag % grain.step + grain.step) % grain.step;
  const Shape shape(signal, first, motif.length, grain);
  double best = -1;
  for (const std::int64_t start : {first + below, first + below + grain.step}) {
    if (signal.is_whole(start, motif.length)) best = std::max(best, shape.correlation(start));
  }
  return best;
}

}  // namespace

void add_p_values(const Signal& signal, std::span<Repeat> motifs, Search search,
                  std::int64_t surrogates, const Execution& execution) {
  const Grain grain = Grain::coarsest(motifs.front().length, fewest_means_in_test);
  const std::vector<double> means = signal.means(grain.step);
  const std::int64_t size = std::min(surrogate_stretch, std::ssize(means));
  const std::int64_t centre = motifs.front().starts.front() / grain.step + grain.count / 2;
  const auto stretch = std::span(means).subspan(
      std::clamp<std::int64_t>(centre - size / 2, 0, std::ssize(means) - size), size);
  if (size - grain.count <= exclusion_for(grain.count) ||
      !mining::has_whole_window(stretch, grain.count)) {
    return;
  }
  std::vector<double> closest = closest_in_surrogates(stretch, grain.count, surrogates, execution);
  if (closest.empty()) return;
  extrapolate(closest, (search.any_length ? lengths_tried : 1) *
                           pairs_within(means, grain.count, search.pieces) /
                           pairs_within(stretch, grain.count, 1));

  for (Repeat& motif : motifs) {
    const double own = remoteness_of(correlation_on_grid(signal, motif, grain));
    const auto as_close =
        std::count_if(closest.begin(), closest.end(), [&](double value) { return value <= own; });
    motif.p_value = (as_close + 1.0) / (surrogates + 1);
  }
}

}  // namespace kalta::repeats
