#include "repeats/significance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "core/operation.hpp"
#include "kalta/surrogates.hpp"
#include "repeats/gather.hpp"
#include "repeats/pairs.hpp"
#include "repeats/shape.hpp"
#include "runtime/monitor.hpp"
#include "runtime/small_jobs.hpp"

namespace kalta::repeats {
namespace {

constexpr std::int64_t fewest_means_in_pair = 128;
constexpr std::int64_t surrogates_at_a_time = 32;
// The spectrum has all but settled by then.
constexpr int iterations = 10;
// The search of every length and extent is worth about so many of one length. Chosen on white,
// AR(1) and walk noise, so that at most about 5% of such series have a motif with p <= 0.05.
constexpr double searches_in_ladder = 25;

/// `size` means of `step` samples, from the `first`th on.
struct Excerpt {
  std::int64_t step;
  std::int64_t first;
  std::int64_t size;

  bool operator==(const Excerpt&) const = default;
};

/// What a pattern is held against.
struct Trial {
  const Pattern& pattern;
  Excerpt excerpt;
  /// The best that each surrogate of the excerpt holds. Higher is better.
  std::vector<double> scores;

  [[nodiscard]] std::int64_t window() const { return pattern.length / excerpt.step; }
};

// A short signal is taken whole, so that all its patterns share their surrogates.
Excerpt excerpt_around(const Signal& signal, const Pattern& pattern) {
  if (signal.size() <= longest_excerpt) return {1, 0, signal.size()};
  const std::int64_t fewest =
      pattern.has_own_length() ? 2 * means_in_pattern : fewest_means_in_pair;
  const std::int64_t step = Grain::coarsest(pattern.length, fewest).step;
  const std::int64_t means = signal.size() / step;
  const std::int64_t size = std::min(longest_excerpt / (pattern.has_own_length() ? 2 : 1), means);
  const std::int64_t centre = (pattern.starts[0] + pattern.length / 2) / step;
  return {step, std::clamp<std::int64_t>(centre - size / 2, 0, means - size), size};
}

// Among unrelated windows, the number of pairs above a value of this falls exponentially with it.
double closeness(double correlation) { return -std::log(std::max(1 - correlation, 1e-12)); }

// The surrogates' pairs lie on a grid of means, so the pattern's must not gain by a finer one.
double closeness_on_grid(const Signal& signal, const Pattern& pattern, std::int64_t step) {
  const std::int64_t first = pattern.starts[0];
  const std::int64_t second = pattern.starts[1];
  const std::int64_t below = second - ((second - first) % step + step) % step;
  const Shape shape(signal, first, pattern.length, {step, pattern.length / step});
  double best = -1;
  for (const std::int64_t start : {below, below + step}) {
    if (signal.is_whole(start, pattern.length)) best = std::max(best, shape.correlation(start));
  }
  return closeness(best);
}

std::optional<double> score_of(const Signal& surrogate, const Trial& trial,
                               const Execution& execution) {
  const std::int64_t window = trial.window();
  const bool has_own_length = trial.pattern.has_own_length();
  const std::int64_t step = has_own_length ? pattern_grain(window).step : 1;
  const ClosePairs pairs(surrogate, JoinPlan::whole(surrogate.size(), window, step), execution);
  const std::optional<Pair> pair = pairs.closest();
  if (!has_own_length) {
    if (!pair) return std::nullopt;
    const Shape shape(surrogate, pair->first, window, {1, window});
    return closeness(shape.correlation(pair->second));
  }
  // With more occurrences, the surrogates' own cycle would be held against what interrupts it.
  if (!pair) return 0;
  return gather(surrogate, pairs.means(), {pair->first, window}, execution, trial.pattern.count())
      .pattern.distinctness;
}

void run_trials(const Signal& signal, std::span<Trial> trials, std::int64_t surrogates,
                const Execution& execution) {
  runtime::Monitor monitor("scan", execution, static_cast<double>(surrogates) * trials.size());
  Execution quiet = execution;
  quiet.on_progress = nullptr;
  for (auto first = trials.begin(); first != trials.end();) {
    const Excerpt excerpt = first->excerpt;
    const auto last = std::find_if(first, trials.end(),
                                   [&](const Trial& trial) { return trial.excerpt != excerpt; });
    const std::vector<double> means =
        signal.means(excerpt.first * excerpt.step, {excerpt.step, excerpt.size});
    for (std::int64_t done = 0; done < surrogates; done += surrogates_at_a_time) {
      const std::vector<std::vector<double>> drawn =
          kalta::surrogates(means, std::min(surrogates_at_a_time, surrogates - done),
                            {.method = SurrogateMethod::iaaft_differences,
                             .seed = static_cast<std::uint64_t>(done),
                             .max_iterations = iterations},
                            on_cpu(execution));
      for (Trial& trial : std::span(first, last)) {
        std::vector<std::optional<double>> scores(drawn.size());
        runtime::for_each_small_job(std::ssize(drawn), quiet,
                                    [&](std::int64_t i, const Execution& own) {
                                      scores[i] = score_of(Signal(drawn[i]), trial, own);
                                      monitor.advance(1);
                                    });
        for (const std::optional<double>& score : scores) {
          if (score) trial.scores.push_back(*score);
        }
      }
    }
    first = last;
  }
  monitor.finish();
}

// Turns the best scores of searches into those of searches `growth` times as large. Such maxima
// follow Gumbel's law: they rise by its scale times the logarithm of the growth. The scale is
// itself estimated from them, so they are spread further by the standard error of that rise.
void extrapolate(std::vector<double>& scores, double growth) {
  const auto count = static_cast<double>(scores.size());
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
  double squares = 0;
  for (const double score : scores) squares += (score - mean) * (score - mean);
  const double deviation = std::sqrt(squares / std::max(count - 1, 1.0));
  const double deviations = std::log(growth) * std::sqrt(6.0) / std::numbers::pi;
  const double widening = std::sqrt(1 + deviations * (1.14 + 1.1 * deviations) / count);
  for (double& score : scores) score = mean + deviations * deviation + widening * (score - mean);
}

// How many times as large the search of the signal was as that of a surrogate.
double growth_of(const Signal& signal, const Trial& trial, std::int64_t pieces) {
  const std::int64_t step = trial.excerpt.step;
  const std::int64_t size = trial.excerpt.size;
  const auto pairs_among = [&](std::int64_t begin, std::int64_t count, double parts) {
    double windows = 0;
    for (std::int64_t i = begin; i <= begin + count - trial.window(); ++i) {
      if (signal.can_occur(i * step, trial.window() * step)) ++windows;
    }
    return parts * std::pow(std::max(windows / parts - exclusion_for(trial.window()), 1.0), 2);
  };
  const std::int64_t means = signal.size() / step;
  // Each window has one gap to offer, however many pairs it is in.
  if (trial.pattern.has_own_length()) return searches_in_ladder * means / size;
  return pairs_among(0, means, pieces) / pairs_among(trial.excerpt.first, size, 1);
}

}  // namespace

std::vector<std::optional<double>> p_values(const Signal& signal, std::span<const Pattern> patterns,
                                            std::int64_t pieces, std::int64_t surrogates,
                                            const Execution& execution) {
  std::vector<Trial> trials;
  std::vector<std::size_t> trial_of;
  std::optional<std::size_t> fixed;
  for (const Pattern& pattern : patterns) {
    if (!pattern.has_own_length() && !fixed) fixed = trials.size();
    trial_of.push_back(pattern.has_own_length() ? trials.size() : *fixed);
    if (trial_of.back() == trials.size())
      trials.push_back({pattern, excerpt_around(signal, pattern)});
  }
  run_trials(signal, trials, surrogates, execution);
  for (Trial& trial : trials) extrapolate(trial.scores, growth_of(signal, trial, pieces));

  std::vector<std::optional<double>> result(patterns.size());
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const Trial& trial = trials[trial_of[i]];
    if (std::ssize(trial.scores) < surrogates) continue;
    const double own = patterns[i].has_own_length()
                           ? patterns[i].distinctness
                           : closeness_on_grid(signal, patterns[i], trial.excerpt.step);
    const auto as_good = std::count_if(trial.scores.begin(), trial.scores.end(),
                                       [&](double score) { return score >= own; });
    result[i] = (as_good + 1.0) / (surrogates + 1);
  }
  return result;
}

}  // namespace kalta::repeats
