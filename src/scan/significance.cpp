#include "scan/significance.hpp"

#include <algorithm>
#include <cmath>

#include "kalta/surrogates.hpp"
#include "mining/ranking.hpp"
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

// That of the closest few pairs which share no window, in order.
std::vector<double> closest_pairs(const MatrixProfile& profile) {
  constexpr std::size_t wanted = 5;
  std::vector<double> found;
  mining::Vacancies vacancies(std::ssize(profile.distance));
  for (const std::int64_t i : mining::ranked(profile.distance, mining::Order::lowest_first)) {
    if (!vacancies.is_free(i) || !vacancies.is_free(profile.index[i])) continue;
    found.push_back(remoteness(profile.distance[i], profile.window));
    if (found.size() == wanted) break;
    for (const std::int64_t start : {i, profile.index[i]}) {
      vacancies.take(start - profile.window, start + profile.window);
    }
  }
  return found;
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

  // The closest pair of a long series is closer than that of a stretch of it, by the logarithm of
  // the ratio of their pairs times the scale of the exponential. The gaps to the runners-up show
  // that.
  std::vector<double> closest;
  double gaps = 0;
  double gap_count = 0;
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
      const std::vector<double> found = closest_pairs(profile);
      if (found.empty()) return {};
      closest.push_back(found.front());
      for (const double value : found) gaps += found.back() - value;
      gap_count += found.size() - 1.0;
      own_pairs = pairs_within(profile.distance, window, length);
    }
  }
  const double shift = gaps / std::max(gap_count, 1.0) * std::log(pairs / own_pairs);

  std::vector<double> p_values;
  for (const Motif& motif : motifs) {
    const double own = remoteness(motif.occurrences[1].distance, window);
    const auto as_close =
        std::ranges::count_if(closest, [&](double value) { return value - shift <= own; });
    p_values.push_back((as_close + 1.0) / (surrogates + 1));
  }
  return p_values;
}

}  // namespace kalta::scanning
