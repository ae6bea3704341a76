#include "regimes/steps.hpp"

#include <algorithm>
#include <cmath>

#include "regimes/breaks.hpp"
#include "regimes/search.hpp"

namespace kalta::regimes {
namespace {

// In twice the logarithm of a likelihood ratio. They keep false breaks in generated noise, random
// walks and slow seasons to about one series in a hundred.
constexpr double base_penalty = 20;
constexpr double second_parameter_penalty = 8;
// A smooth curve can follow most of a true step, so the lead over it need not be as large.
constexpr double share_over_smooth = 0.4;
// Against a wandering level, in a trace of a thousand points.
constexpr double wander_penalty = 18;

// Where two levels fit best, and two lines, and the likelihood ratios if the noise had no memory.
struct Candidates {
  std::int64_t levels_at = 0;
  std::int64_t lines_at = 0;
  double levels_ratio = 0;
  double lines_ratio = 0;
};

Candidates locate(std::span<const Point> points) {
  const Point origin = points[points.size() / 2];
  const LineFit whole = fit_line(points, origin);
  Candidates best;
  double levels = whole.scatter();
  double lines = whole.residual();
  LineFit left;
  for (std::int64_t at = 1; at + 2 <= std::ssize(points); ++at) {
    left.add(points[at - 1].time - origin.time, points[at - 1].value - origin.value);
    if (at < 2) continue;
    const LineFit right = whole.without(left);
    if (const double squares = left.scatter() + right.scatter(); squares < levels) {
      levels = squares;
      best.levels_at = at;
    }
    if (const double squares = left.residual() + right.residual(); squares < lines) {
      lines = squares;
      best.lines_at = at;
    }
  }
  best.levels_ratio = whole.count * (whole.scatter() - levels) / std::max(levels, 1e-24);
  best.lines_ratio = whole.count * (whole.residual() - lines) / std::max(lines, 1e-24);
  return best;
}

// Two lines fit a bend almost equally well over a wide range, but they meet where it is.
std::int64_t meeting_point(std::span<const Point> points, std::int64_t at) {
  const LineFit left = fit_line(points.first(at), points[at]);
  const LineFit right = fit_line(points.subspan(at), points[at]);
  const double time = points[at].time + (left.at(0) - right.at(0)) / (right.slope() - left.slope());
  return std::partition_point(points.begin(), points.end(),
                              [&](const Point& point) { return point.time < time; }) -
         points.begin();
}

std::optional<Split> best_break(const Trace& trace, Interval interval, const StepOptions& options) {
  if (interval.length() < std::max<std::int64_t>(2 * options.shortest, 12)) return std::nullopt;
  const auto points = std::span(trace).subspan(interval.first, interval.length());
  // The narrower the interval, the more like it are tested.
  const double penalty =
      base_penalty + 4 * std::log(static_cast<double>(trace.size()) / points.size());
  const std::int64_t margin = std::max(options.shortest, interval.length() / 16);
  std::optional<Split> best;
  double best_over_smooth = 0;
  const auto weigh = [&](Break model, std::int64_t at) {
    if (at < margin || at > interval.length() - margin) return;
    const BreakEvidence evidence = weigh_break(points, at, model);
    const double price = penalty + (model == Break::step_and_bend ? second_parameter_penalty : 0);
    if (evidence.over_unbroken < price || evidence.over_smooth < share_over_smooth * penalty) {
      return;
    }
    if (evidence.over_smooth <= best_over_smooth) return;
    best_over_smooth = evidence.over_smooth;
    best = Split{interval.first + at, evidence.over_unbroken - price, static_cast<int>(model),
                 interval};
  };
  const Candidates candidates = locate(points);
  if (candidates.levels_ratio > penalty) weigh(Break::step, candidates.levels_at);
  if (candidates.lines_ratio > penalty) {
    weigh(Break::step_on_slope, candidates.lines_at);
    if (options.bends) {
      weigh(Break::bend, meeting_point(points, candidates.lines_at));
      weigh(Break::step_and_bend, candidates.lines_at);
    }
  }
  return best;
}

std::vector<Split> search_breaks(const Trace& trace, const StepOptions& options,
                                 const Execution& execution) {
  return search_splits(
      std::ssize(trace), std::max<std::int64_t>(4 * options.shortest, 48),
      [&](Interval interval) { return best_break(trace, interval, options); }, execution);
}

// Removes the points between breaks that are too close for a regime. Otherwise one edge of such an
// excursion could pass for a lasting step.
void drop_excursions(Trace& trace, std::int64_t shortest, const Execution& execution) {
  std::vector<Split> splits =
      search_breaks(trace, {.shortest = std::max<std::int64_t>(shortest / 4, 3)}, execution);
  splits.emplace_back().at = std::ssize(trace);
  std::int64_t first = 0;
  std::int64_t kept = 0;
  for (const Split& split : splits) {
    if (split.at - first >= shortest) {
      for (std::int64_t i = first; i < split.at; ++i) trace[kept++] = trace[i];
    }
    first = split.at;
  }
  trace.resize(kept);
}

// A narrow interval holds too little of a wandering trace to show how far it usually moves. So each
// break is weighed again within its two whole regimes, which widen as their neighbors go.
void drop_wandering(std::vector<Split>& splits, const Trace& trace, std::int64_t shortest,
                    const Execution& execution) {
  // Among single points, any brief jolt would stand out, however little it adds to the wander.
  const std::int64_t finest = std::max<std::int64_t>(shortest / 8, 1);
  // A longer trace has more places to jump by chance.
  const double penalty = wander_penalty + 3 * std::log(trace.size() / 1000.0);
  const auto weigh = [&](std::size_t i) {
    check_stop(execution);
    const Interval regimes = between_neighbors(splits, i, std::ssize(trace));
    const auto model = static_cast<Break>(splits[i].model);
    splits[i].evidence =
        weigh_against_wander(std::span(trace).subspan(regimes.first, regimes.length()),
                             splits[i].at - regimes.first, model, finest) -
        (model == Break::step_and_bend ? second_parameter_penalty / 2 : 0);
  };
  for (std::size_t i = 0; i < splits.size(); ++i) weigh(i);
  while (!splits.empty()) {
    const auto weakest = std::ranges::min_element(splits, {}, &Split::evidence);
    if (weakest->evidence >= penalty) break;
    const std::size_t i = weakest - splits.begin();
    splits.erase(weakest);
    if (i > 0) weigh(i - 1);
    if (i < splits.size()) weigh(i);
  }
}

// The interval in which a bend was first found may hold little of one side.
void center_bend(const Trace& trace, Split& split, Interval regimes) {
  const std::int64_t reach = split.tested.length();
  const std::int64_t first = std::max(regimes.first, split.at - reach);
  const std::int64_t end = std::min(regimes.end, split.at + reach);
  const std::int64_t at =
      first + meeting_point(std::span(trace).subspan(first, end - first), split.at - first);
  if (2 * std::abs(at - split.at) < std::min(split.at - first, end - split.at)) split.at = at;
}

// A break is measured in wider surroundings than it was found in, where the small jolts of a
// wandering trace are lost in the wandering.
Step measure(const Trace& trace, const Split& split, Interval regimes) {
  const std::int64_t reach = 4 * split.tested.length();
  const std::int64_t first = std::max(regimes.first, split.at - reach);
  const std::int64_t end = std::min(regimes.end, split.at + reach);
  const Point origin = trace[split.at];
  const auto fit = [&](std::int64_t from, std::int64_t to) {
    return fit_line(std::span(trace).subspan(from, to - from), origin);
  };
  const LineFit left = fit(first, split.at);
  const LineFit right = fit(split.at, end);
  // A jump that soon fades is large between the two lines, but small between parallel ones.
  const double slope =
      (left.covariation() + right.covariation()) / (left.time_scatter() + right.time_scatter());
  const double lasting =
      right.mean() - left.mean() - slope * (right.mean_time() - left.mean_time());
  const double sudden = right.at(0) - left.at(0);
  const double jump = lasting * sudden > 0 ? std::min(std::abs(lasting), std::abs(sudden)) : 0;
  const double duration =
      std::min(origin.time - trace[first].time, trace[end - 1].time - origin.time);
  const double departure = std::abs(right.slope() - left.slope()) * duration / 2;
  const auto model = static_cast<Break>(split.model);
  const bool is_bend = model == Break::bend || (model == Break::step_and_bend && departure > jump);
  const double variance = (left.residual() / left.count + right.residual() / right.count) / 2;
  return {.last_time = trace[split.at - 1].time,
          .next_time = origin.time,
          .before = origin.value + left.at(0),
          .after = origin.value + right.at(0),
          .size = is_bend ? departure : jump,
          .noise = std::sqrt(std::max(variance, 0.0)),
          .is_bend = is_bend};
}

}  // namespace

std::vector<Step> find_steps(Trace trace, const StepOptions& options, const Execution& execution) {
  drop_outliers(trace, options.shortest);
  drop_excursions(trace, options.shortest, execution);
  std::vector<Split> splits = search_breaks(trace, options, execution);
  drop_wandering(splits, trace, options.shortest, execution);
  std::vector<Step> steps;
  for (std::size_t i = 0; i < splits.size(); ++i) {
    const Interval regimes = between_neighbors(splits, i, std::ssize(trace));
    if (measure(trace, splits[i], regimes).is_bend) center_bend(trace, splits[i], regimes);
    steps.push_back(measure(trace, splits[i], regimes));
  }
  return steps;
}

}  // namespace kalta::regimes
