#include "detect/outages.hpp"

#include <algorithm>
#include <cmath>

#include "detect/habit.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::size_t most_outages = 32;
constexpr std::size_t few_outages = 7;

/// When a run is too long, in samples.
struct Limit {
  double shortest;
  /// As a multiple of the longest usual run.
  double factor;
  /// Beyond the longest usual run.
  double most_extra = HUGE_VAL;

  [[nodiscard]] double beyond(double usual) const {
    return std::max(shortest, std::min(factor * usual, usual + most_extra));
  }
};
constexpr Limit stuck_limit{8, 4};

// Where nights are gaps, a long weekend is one too.
Limit gap_limit(const Clock& clock) {
  return {12, 6, clock.slots_a_day > 0 ? std::max(3.5 * clock.slots_a_day, 12.0) : HUGE_VAL};
}

void sort_longest_first(std::vector<Run>& runs) {
  std::ranges::stable_sort(runs, std::greater(), &Run::length);
}

// Runs of equal readings, which a missing one does not end. `changes` counts all runs.
std::vector<Run> flat_runs(std::span<const double> values, std::int64_t& changes) {
  std::vector<Run> runs;
  Run run;
  const auto close = [&] {
    if (run.length > 1) runs.push_back(run);
  };
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    if (run.length > 0 && values[i] == values[run.start] && i - run.end() <= run.length / 4) {
      run.length = i - run.start + 1;
      continue;
    }
    close();
    run = {i, 1};
    ++changes;
  }
  close();
  return runs;
}

// The length from which the runs of a series are faults: one that the longest few have, and the
// rest are far from. They come longest first.
double limit_among(const std::vector<Run>& runs, Limit limit, const Series& series) {
  for (std::size_t count = std::min(runs.size(), most_outages); count > 0; --count) {
    const double length = limit.beyond(count < runs.size() ? runs[count].length : 1);
    if (runs[count - 1].length >= length &&
        !is_habit(std::span(runs).first(count), series, few_outages))
      return length;
  }
  return HUGE_VAL;
}

double limit_from(const std::vector<Run>& good, Limit limit) {
  return limit.beyond(good.empty() ? 1 : good.front().length);
}

// A wrong date on the first or the last row is no outage.
bool cuts_off_a_stray(Run gap, std::int64_t size) {
  const std::int64_t beyond = std::min(gap.start, size - gap.end());
  return beyond > 0 && beyond <= 2 && 4 * gap.length > size;
}

double outage_score(Run run, double limit, double threshold) {
  return threshold * (1.1 + std::log(run.length / limit) * 0.2);
}

void add_gaps(const Series& series, const Series* baseline, double threshold, Outages& outages) {
  const auto gaps_of = [](const Series& each) {
    std::vector<Run> gaps = detail::gaps(each.values);
    std::erase_if(gaps, [&](Run gap) { return cuts_off_a_stray(gap, each.size()); });
    sort_longest_first(gaps);
    return gaps;
  };
  const std::vector<Run> gaps = gaps_of(series);
  const Limit rule = gap_limit(*series.clock);
  double limit = limit_among(gaps, rule, series);
  if (baseline != nullptr) {
    // The baseline's own outages do not make others normal.
    std::vector<Run> good = gaps_of(*baseline);
    const double own = limit_among(good, rule, *baseline);
    std::erase_if(good, [&](Run gap) { return gap.length >= own; });
    limit = limit_from(good, rule);
  }
  std::vector<Run> others;
  for (const Run gap : gaps) {
    if (gap.length >= limit || gap.length == series.size()) {
      const double score = outage_score(gap, std::min<double>(limit, gap.length), threshold);
      outages.events.push_back(
          {.samples = gap, .kind = AnomalyKind::missing, .score = score, .observed = NAN});
    } else if (gap.length >= rule.shortest) {
      others.push_back(gap);
    }
  }
  if (baseline == nullptr && !are_regular(others, series))
    outages.blind_share = static_cast<double>(total_length(others)) / series.size();
}

AnomalyKind kind_of_flat(double value, double zero, Sample& normal) {
  if (value == zero || value < normal.quantile(0)) return AnomalyKind::outage;
  return value >= normal.quantile(0.999) ? AnomalyKind::saturated : AnomalyKind::stuck;
}

// A sensor that clips is flat at the top of each swing, which is one fault.
bool clips_again(const Event& known, Run run, std::span<const double> values) {
  const double ceiling = values[run.start];
  const auto between = values.subspan(known.samples.end(), run.start - known.samples.end());
  return known.kind != AnomalyKind::outage && known.observed == ceiling &&
         std::ssize(between) <= 4 * run.length &&
         std::ranges::none_of(between, [&](double value) { return value > ceiling; });
}

void add_flat_runs(const Series& series, const Series* baseline, double zero, double threshold,
                   Outages& outages) {
  const Series& reference = baseline != nullptr ? *baseline : series;
  std::int64_t changes = 0;
  std::vector<Run> runs = flat_runs(reference.values, changes);
  sort_longest_first(runs);
  // A switch or a counter of errors rests most of the time, for as long as it likes.
  if (changes < 20) return;
  const double limit =
      baseline != nullptr ? limit_from(runs, stuck_limit) : limit_among(runs, stuck_limit, series);
  if (baseline != nullptr) runs = flat_runs(series.values, changes);
  const auto is_usual = [&](Run run) { return run.length < limit; };
  for (const Run run : runs) {
    if (is_usual(run) && run.length >= stuck_limit.shortest)
      outages.flat_share += static_cast<double>(run.length) / series.size();
  }
  std::erase_if(runs, is_usual);
  if (runs.empty()) return;
  std::vector<double> others = reference.values;
  if (baseline == nullptr) {
    for (const Run run : runs) std::fill_n(others.begin() + run.start, run.length, NAN);
    // In a series that nearly always rests, it is the movement that is unusual.
    const bool has_died = runs.size() == 1 && runs.front().end() == series.size() &&
                          series.values[0] != series.values.back();
    if (!has_died && 5 * detail::count_finite(others) < detail::count_finite(series.values)) return;
  }
  Sample normal(others);
  std::ranges::sort(runs, {}, &Run::start);
  for (const Run run : runs) {
    if (run.start != runs.front().start && clips_again(outages.events.back(), run, series.values)) {
      Event& known = outages.events.back();
      known.samples = hull(known.samples, run);
      known.kind = AnomalyKind::saturated;
      continue;
    }
    const AnomalyKind kind = kind_of_flat(series.values[run.start], zero, normal);
    outages.events.push_back({.samples = run,
                              .kind = kind,
                              .score = outage_score(run, limit, threshold),
                              .observed = series.values[run.start]});
  }
}

}  // namespace

Outages find_outages(const Series& series, const Series* baseline, double zero, double threshold) {
  Outages outages;
  add_gaps(series, baseline, threshold, outages);
  add_flat_runs(series, baseline, zero, threshold, outages);
  return outages;
}

}  // namespace kalta::detect
