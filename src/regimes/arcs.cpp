#include "regimes/arcs.hpp"

#include <cmath>
#include <random>

#include "kalta/matrix_profile.hpp"
#include "mining/values.hpp"

namespace kalta::regimes {
namespace {

constexpr std::int64_t neighbors = 3;
constexpr std::int64_t windows_per_excerpt = 3;

// The standard fixes this engine's numbers, but not those of its distributions.
double uniform(std::mt19937& random) { return std::ldexp(random(), -32); }

// The mean from `first` to `first + length`, where sample i covers i to i + 1.
double mean_over(std::span<const double> values, double first, double length) {
  const double end = std::min<double>(first + length, values.size());
  double sum = 0;
  for (auto i = static_cast<std::int64_t>(first); i < end; ++i) {
    sum += values[i] * (std::min<double>(i + 1, end) - std::max<double>(i, first));
  }
  return sum / length;
}

// Exact repeats tie, and the join's rule for ties would then draw the arcs. Noise far below the
// usual move between points draws them at random.
void dither(std::vector<double>& points, std::mt19937& random) {
  std::vector<double> moves;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double move = std::abs(points[i] - points[i - 1]);
    if (move > 1e-12) moves.push_back(move);
  }
  const double size = moves.empty() ? 1 : 0.05 * mining::quantile(moves, 0.5);
  for (double& point : points) point += size * uniform(random);
}

}  // namespace

Arcs find_arcs(std::span<const double> values, Interval part, Scale scale, std::int64_t most_points,
               const Execution& execution) {
  Arcs arcs{.scale = scale,
            .weight = std::pow(scale.step, 1 - 0.5) * std::pow(scale.points, -0.5),
            .list = {}};
  const auto all_points = static_cast<std::int64_t>(part.length() / scale.step);
  const std::int64_t length =
      all_points <= most_points ? all_points : windows_per_excerpt * scale.points;
  const std::int64_t excerpts = std::min(all_points, most_points) / length;
  const double stride = static_cast<double>(part.length()) / excerpts;
  if (excerpts > 1) {
    arcs.stride = stride;
    arcs.weight /= std::sqrt(scale.step);
  }

  std::mt19937 random;
  std::vector<double> starts;
  std::vector<double> points;
  for (std::int64_t i = 0; i < excerpts; ++i) {
    // Excerpts at even distances could keep step with the cycle.
    const double shift = uniform(random) * std::max(stride - length * scale.step, 0.0);
    starts.push_back(part.first + std::floor(i * stride + shift));
    for (std::int64_t j = 0; j < length; ++j) {
      points.push_back(mean_over(values, starts.back() + j * scale.step, scale.step));
    }
    points.push_back(NAN);
  }
  dither(points, random);

  Execution silent = execution;
  silent.on_progress = nullptr;
  MatrixProfileOptions options;
  options.exclusion = scale.points;
  options.k = neighbors;
  options.normalize = 1;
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
