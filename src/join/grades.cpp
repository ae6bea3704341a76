#include "join/grades.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/numbers.hpp"
#include "join/median.hpp"
#include "join/sweeps.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::NOISE_BLOCK;

/// The share of a seed's margin that error may be. Higher, and sweeps pass on pairs that are then
/// measured in vain; lower, and more of them run in float64. Chosen on the sensor benchmark.
constexpr double error_share = 0.1;

/// Whether sweeps in `precision` are valid for window `i`, and err by at most `allowed` in a
/// square.
bool is_trusted(const Metric& metric, const kernels::Precision& precision, const Side& side,
                std::int64_t i, double allowed) {
  if (precision.growth > 1.0 / 32) return false;
  if (side.noise[i / NOISE_BLOCK] > precision.limit * 0x1p-12) return false;
  const double slack = gauge_of(metric, precision, side, i).slack;
  return metric.normalize ? slack <= 1.0 / 8 && 2 * square(slack) <= allowed : slack <= allowed;
}

class Grader {
 public:
  Grader(const Join& join, std::span<const Nearest> nearest)
      : join_(join),
        nearest_(nearest),
        typical_(sampled_median(join.a().size(), [&](std::int64_t i) {
                   return square_to_beat(0, i);
                 }).value_or(0)) {}

  void set_reach(Reach reach) {
    const Metric& metric = join_.metric;
    single_ = precision_of(Arithmetic::float32, metric, reach);
    wide_ = precision_of(metric.normalize ? Arithmetic::float64_tensor : Arithmetic::float64,
                         metric, reach);
  }

  /// `windows` stand for series `s` of the join. The noise of the window's block must be set.
  [[nodiscard]] std::uint8_t grade(const Windows& windows, std::size_t s, std::int64_t i) const {
    if (windows.grade[i] >= kernels::GRADE_CONSTANT) return windows.grade[i];
    const Metric& metric = join_.metric;
    const double own = square_to_beat(s, i);
    const double allowed = error_share * margin_of(own < infinity ? own : typical_);
    if (is_trusted(metric, single_, windows.side(), i, allowed)) return kernels::GRADE_FLOAT32;
    // Few pairs are as near as this, unless the typical seed is. Where many are, the sweep gives
    // way to a walk.
    const double near = 1e-7 * (metric.normalize ? 1 : square(windows.norm[i]) + typical_);
    const double negligible = typical_ > 0 ? std::min(near, typical_) : near;
    return is_trusted(metric, wide_, windows.side(), i, allowed + negligible)
               ? kernels::GRADE_FLOAT64
               : kernels::GRADE_RESTART;
  }

 private:
  /// What tells a seed from other pairs: its square, or in noise its small correlation.
  [[nodiscard]] double margin_of(double square) const {
    if (!join_.metric.normalize) return square;
    return std::min(square, std::max(2 - square, 3 / std::sqrt(join_.metric.window)));
  }

  [[nodiscard]] double square_to_beat(std::size_t s, std::int64_t i) const {
    double least = infinity;
    for (std::size_t d = 0; d < nearest_.size(); ++d) {
      if (&join_.direction(d).rows != &join_.series[s]) continue;
      const std::int64_t key = nearest_[d].key_to_beat(i);
      if (key == Nearest::settled) continue;
      least = std::min(least, square(distance_of(join_.metric, static_cast<std::uint64_t>(key))));
    }
    return least;
  }

  const Join& join_;
  std::span<const Nearest> nearest_;
  /// A window without a seed of its own is judged by those of the windows it is compared with.
  double typical_;
  kernels::Precision single_{};
  kernels::Precision wide_{};
};

/// Of a pair, in steps of a float32 sweep, from a sample of the windows.
double sweep_cost(const Join& join, std::span<Windows> series,
                  const std::vector<NoiseBound>& bounds, Grader& grader, Reach reach) {
  grader.set_reach(reach);
  double cheap_pairs = 1;
  for (const std::size_t s : {std::size_t{0}, bounds.size() - 1}) {
    Windows& windows = series[s];
    double count = 0;
    double dear = 0;
    for (std::int64_t b = 0; b < bounds[s].blocks(); b += (bounds[s].blocks() / 512) | 1, ++count) {
      windows.noise[b] = bounds[s].noise(b, reach);
      const std::uint8_t grade = grader.grade(windows, s, b * NOISE_BLOCK);
      dear += grade == kernels::GRADE_FLOAT64 || grade == kernels::GRADE_RESTART ? 1 : 0;
    }
    cheap_pairs *= 1 - dear / count;
  }
  // Scattered dear pairs are swept twice, the second time in short strips of float64.
  const double steps = std::min(1 + 3 * (1 - cheap_pairs), 2.2);
  return steps * (1 + start_cost(join.metric) / reach.height);
}

std::vector<NoiseBound> bounds_of(std::span<const Windows> series, const Metric& metric) {
  std::vector<NoiseBound> bounds;
  for (const Windows& windows : series) bounds.emplace_back(windows, metric);
  return bounds;
}

template <class Grade>
void set_grades(std::span<Windows> series, const std::vector<NoiseBound>& bounds, Reach reach,
                Grade grade_of) {
  for (std::size_t s = 0; s < series.size(); ++s) {
    Windows& windows = series[s];
    runtime::for_each_piece(
        windows.size(), 512 * NOISE_BLOCK, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) {
            if (i % NOISE_BLOCK == 0)
              windows.noise[i / NOISE_BLOCK] = bounds[s].noise(i / NOISE_BLOCK, reach);
            windows.grade[i] = grade_of(windows, s, i);
          }
        });
  }
}

}  // namespace

Reach grade_windows(const Join& join, std::span<const Nearest> nearest, std::span<Windows> main,
                    std::span<Windows> others, Reach tallest) {
  const std::vector<NoiseBound> bounds = bounds_of(main, join.metric);
  Grader grader(join, nearest);

  Reach reach = tallest;
  double least_cost = sweep_cost(join, main, bounds, grader, reach);
  // Plain distance gains nothing: the windows that just reach float32 pass on too many pairs.
  for (Reach lower = tallest; join.metric.normalize && lower.height >= 2 * shortest_height;) {
    lower.height = lower.height / (2 * kernels::STEP_GROUP) * kernels::STEP_GROUP;
    if (const double cost = sweep_cost(join, main, bounds, grader, lower); cost < least_cost) {
      least_cost = cost;
      reach = lower;
    }
  }

  grader.set_reach(reach);
  const auto grade_of = [&](const Windows& windows, std::size_t s, std::int64_t i) {
    return grader.grade(windows, s, i);
  };
  set_grades(main, bounds, reach, grade_of);
  set_grades(others, bounds_of(others, join.metric), reach, grade_of);
  return reach;
}

Reach grade_for_tally(Join& join, double allowed, Reach tallest) {
  const Metric& metric = join.metric;
  const kernels::Precision precision = precision_of(Arithmetic::float64, metric, tallest);
  set_grades(join.series, bounds_of(join.series, metric), tallest,
             [&](const Windows& windows, std::size_t, std::int64_t i) -> std::uint8_t {
               if (windows.grade[i] >= kernels::GRADE_CONSTANT) return windows.grade[i];
               // Within a range of 0, any error that keeps ordinary pairs out will do.
               const double enough =
                   allowed > 0 ? allowed : 1e-9 * (metric.normalize ? 1 : square(windows.norm[i]));
               return is_trusted(metric, precision, windows.side(), i, enough)
                          ? kernels::GRADE_FLOAT64
                          : kernels::GRADE_RESTART;
             });
  return tallest;
}

}  // namespace kalta::join
