#include "regimes/arcs.hpp"

#include <cmath>
#include <random>

#include "core/values.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::regimes {
namespace {

constexpr std::int64_t neighbors = 3;
constexpr std::int64_t windows_per_excerpt = 2;

// The standard fixes this engine's numbers, but not those of its distributions.
double uniform(std::mt19937& random) { return std::ldexp(random(), -32); }

// Above the rounding of the running sums.
constexpr double least_move = 1e-7;

// The median distance between consecutive points that differ, or 0.
double usual_move(const std::vector<double>& points) {
  std::vector<double> moves;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double move = std::abs(points[i] - points[i - 1]);
    if (move > least_move) moves.push_back(move);
  }
  return moves.empty() ? 0 : detail::quantile(moves, 0.5);
}

}  // namespace

Arcs find_arcs(const RunningSums& series, Interval part, Scale scale, std::int64_t most_points,
               const Execution& execution) {
  // Coarse scales have few arcs, which would otherwise go unheard; long windows have arcs that
  // come in larger bundles.
  Arcs arcs{.scale = scale, .weight = std::sqrt(scale.step / scale.points), .list = {}};
  const auto all_points = static_cast<std::int64_t>(part.length() / scale.step);
  const std::int64_t length =
      all_points <= most_points ? all_points : windows_per_excerpt * scale.points;
  const std::int64_t excerpts = std::min(all_points, most_points) / length;
  const double stride = static_cast<double>(part.length()) / excerpts;
  if (excerpts > 1) {
    arcs.stride = stride;
    arcs.weight = std::sqrt(1.0 / scale.points);
  }

  std::mt19937 random;
  std::vector<double> starts;
  std::vector<double> points;
  // The rise and the fall of a slow season are not two shapes, so the baseline is taken off.
  std::vector<double> baselines;
  for (std::int64_t i = 0; i < excerpts; ++i) {
    // Excerpts at even distances could keep step with the cycle.
    const double shift = uniform(random) * std::max(stride - length * scale.step, 0.0);
    starts.push_back(part.first + std::floor(i * stride + shift));
    for (std::int64_t j = 0; j < length; ++j) {
      const double from = starts.back() + j * scale.step;
      points.push_back(series.mean(from, from + scale.step));
      baselines.push_back(series.baseline(from + scale.step / 2, scale.samples()));
    }
    points.push_back(NAN);
    baselines.push_back(NAN);
  }
  // Exact repeats tie, and the join's rule for ties would then draw the arcs. Noise well below the
  // usual move draws them at random, and covers the part of a curve that its baseline misses.
  const double dither =
      0.05 * usual_move(points) + 0.5 * scale.points * usual_move(baselines) + 10 * least_move;
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] += dither * uniform(random) - baselines[i];
  }

  Execution silent = execution;
  silent.on_progress = nullptr;
  MatrixProfileOptions options;
  options.exclusion = scale.points;
  options.k = neighbors;
  const MatrixProfile profile = matrix_profile(points, scale.points, options, silent);
  const auto middle = [&](std::int64_t window) {
    return std::llround(starts[window / (length + 1)] + window % (length + 1) * scale.step +
                        scale.samples() / 2);
  };
  arcs.list.reserve(profile.index.size());
  for (std::int64_t i = 0; i < std::ssize(profile.index); ++i) {
    if (profile.index[i] < 0) continue;
    const std::int64_t a = middle(i / neighbors);
    const std::int64_t b = middle(profile.index[i]);
    const double mismatch = profile.distance[i] * profile.distance[i] / (2.0 * scale.points);
    arcs.list.push_back({std::min(a, b), std::max(a, b), mismatch});
  }
  std::stable_sort(arcs.list.begin(), arcs.list.end(),
                   [](const Arc& a, const Arc& b) { return a.earlier < b.earlier; });
  return arcs;
}

}  // namespace kalta::regimes
