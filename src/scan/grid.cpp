#include "scan/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>
#include <tuple>

#include "io/text.hpp"
#include "mining/values.hpp"
#include "scan/clock_changes.hpp"

namespace kalta::scanning {
namespace {

using Rows = std::vector<std::int64_t>;
using Times = std::vector<std::int64_t>;
using Nanoseconds = std::chrono::duration<double, std::nano>;

// Long gaps are shortened until the grid has at most this many samples for each row.
constexpr double most_samples_a_row = 6;

// Puts the rows in the order of time, and returns their times.
Times sort_by_time(Rows& rows, const Timeline& timeline, Notes& notes) {
  std::int64_t trend = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const auto order = timeline.nanoseconds[rows[i]] <=> timeline.nanoseconds[rows[i - 1]];
    trend += std::is_gt(order) ? 1 : std::is_lt(order) ? -1 : 0;
  }
  if (trend < 0) {
    std::reverse(rows.begin(), rows.end());
    notes.emplace_back(
        "The rows run from newest to oldest, and were scanned in the order of time.");
  }
  Times times = steady_times(rows, timeline, notes);
  const auto stray = std::is_sorted_until(times.begin(), times.end());
  if (stray == times.end()) return times;

  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  std::int64_t falls = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    falls += i > 0 && times[i] < times[i - 1] ? 1 : 0;
    pairs.emplace_back(times[i], rows[i]);
  }
  notes.push_back(
      fmt::format("Time steps back at {}, first at row {}; the rows were sorted by time.",
                  io::counted(falls, "place"), rows[stray - times.begin()]));
  std::stable_sort(pairs.begin(), pairs.end(), [](auto a, auto b) { return a.first < b.first; });
  for (std::size_t i = 0; i < rows.size(); ++i) std::tie(times[i], rows[i]) = pairs[i];
  return times;
}

// The mean of the steps near the median, so that times rounded to a coarse unit give the true step.
double usual_step(const std::vector<double>& steps) {
  const double median = mining::quantile(steps, 0.5);
  double sum = 0;
  double count = 0;
  for (const double step : steps) {
    if (std::abs(step - median) > median / 3) continue;
    sum += step - median;
    ++count;
  }
  const double correction = sum / count;
  return std::count(steps.begin(), steps.end(), median) > 0.9 * count ? median
                                                                      : median + correction;
}

// The usual step, or for rows that come at no steady pace, a step that few of them exceed.
struct Pace {
  double step;
  bool is_steady;
};

Pace pace_of(const std::vector<double>& steps) {
  const double step = usual_step(steps);
  double pauses = 0;
  double samples = 0;
  const double longest = mining::quantile(steps, 0.95);
  for (const double each : steps) {
    pauses += each >= 1.5 * step ? 1 : 0;
    samples += std::min(each, longest) / step;
  }
  const bool is_steady = pauses < 0.1 * steps.size() || samples < 2.5 * steps.size();
  return {is_steady ? step : longest, is_steady};
}

// How many samples each row lies after the one before. Counting from row to row, and not from the
// start, keeps a drifting clock or months of unequal length from making gaps.
std::vector<double> advances(const Times& times, Pace pace) {
  std::vector<double> counts(times.size());
  std::int64_t sample_time = times.front();
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double steps = interval(sample_time, times[i]) / pace.step;
    counts[i] = pace.is_steady ? std::round(steps) : steps < 4 ? 1 : std::floor(steps);
    if (counts[i] > 0) sample_time = times[i];
  }
  const double room = most_samples_a_row * times.size();
  for (double longest = room; std::accumulate(counts.begin(), counts.end(), 0.0) > room;
       longest = std::floor(longest * 0.7)) {
    for (double& count : counts) count = std::min(count, longest);
  }
  return counts;
}

void note_gaps(const Rows& rows, const Times& times, double step, Notes& notes) {
  std::int64_t count = 0;
  std::int64_t before_longest = 0;
  double longest = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double length = interval(times[i - 1], times[i]);
    if (length >= 1.5 * step) ++count;
    if (length > longest) before_longest = rows[i - 1];
    longest = std::max(longest, length);
  }
  if (count == 0) return;
  notes.push_back(fmt::format("The times have {}; the longest is {}, after row {}.",
                              io::counted(count, "gap"), format_duration(Nanoseconds(longest)),
                              before_longest));
}

void note_shared_samples(const Grid& grid, Notes& notes) {
  const auto first = std::ranges::adjacent_find(grid.samples);
  if (first == grid.samples.end()) return;
  std::int64_t shared = 0;
  for (std::size_t i = 1; i < grid.samples.size(); ++i)
    shared += grid.samples[i] == grid.samples[i - 1] ? 1 : 0;
  notes.push_back(fmt::format("Averaged {} with another of the same time step, first row {}.",
                              io::counted(shared, "row"),
                              grid.rows[first - grid.samples.begin() + 1]));
}

void space_rows(Grid& grid, Notes& notes) {
  const Times& times = grid.times;
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = interval(times[i - 1], times[i]);
    if (step > 0) steps.push_back(step);
  }
  const double span = interval(times.front(), times.back());
  if (steps.size() * 3 < times.size() * 2) {
    notes.emplace_back(
        "Many rows share their time, so the rows were taken as evenly spaced. If they come from "
        "several sensors, set --id-column.");
    // The rows of the last time take as long as the others.
    if (span > 0) grid.step = Nanoseconds(span / steps.size() * (steps.size() + 1) / times.size());
    return;
  }
  const Pace pace = pace_of(steps);
  const std::vector<double> counts = advances(times, pace);
  std::partial_sum(counts.begin(), counts.end(), grid.samples.begin());
  grid.is_steady = pace.is_steady;
  grid.step = Nanoseconds(pace.is_steady ? pace.step : span / steps.size());
  grid.longest_usual_step = Nanoseconds(pace.step);
  if (!pace.is_steady) {
    notes.emplace_back(
        "The rows come at no steady pace, as from a sensor that logs on change, so each was taken "
        "as one sample.");
    return;
  }
  note_gaps(grid.rows, times, pace.step, notes);
  note_shared_samples(grid, notes);
}

}  // namespace

std::vector<double> Grid::values(std::span<const double> column) const {
  std::vector<double> means(size, NAN);
  double readings = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || samples[i] != samples[i - 1]) readings = 0;
    const double value = column[rows[i]];
    double& mean = means[samples[i]];
    if (!std::isnan(value)) mean = ++readings == 1 ? value : mean + (value - mean) / readings;
  }
  return means;
}

mining::Run Grid::places(mining::Run run) const {
  const auto place_of = [&](std::int64_t sample) {
    return std::ranges::lower_bound(samples, sample) - samples.begin();
  };
  const std::int64_t first = place_of(run.start);
  const std::int64_t end = place_of(run.end());
  if (end > first) return {first, end - first};
  const std::int64_t before = std::max<std::int64_t>(first - 1, 0);
  return {before, std::min(first + 1, std::ssize(rows)) - before};
}

Stretch Grid::stretch(mining::Run run) const {
  const mining::Run own = places(run);
  const auto first = rows.begin() + own.start;
  const auto end = rows.begin() + own.end();
  const auto [lowest, highest] = std::minmax_element(first, end);
  const std::int64_t span = *highest - *lowest + 1;
  if (span <= 4 * own.length || is_among_others) return {*lowest, span, *first, end[-1]};
  // Rows that lie scattered over the file are best found from the earliest.
  return {*first, std::min(own.length, *highest - *first + 1), *first, end[-1]};
}

void Grid::extend_to(std::int64_t time) {
  if (!longest_usual_step || time <= times.back()) return;
  const double missing = Nanoseconds(interval(times.back(), time)) / *longest_usual_step;
  // Sensors seldom give their last readings at the same moment.
  if (missing >= 4)
    size += static_cast<std::int64_t>(std::min(missing, most_samples_a_row * rows.size() + 64));
}

Grid Grid::coarsened(std::int64_t factor) const {
  Grid coarse = *this;
  for (std::int64_t& sample : coarse.samples) sample /= factor;
  coarse.size = (size + factor - 1) / factor;
  if (step) *coarse.step *= factor;
  return coarse;
}

Grid make_grid(Rows rows, const Timeline& timeline, Notes& notes) {
  Grid grid{.rows = std::move(rows)};
  grid.samples.resize(grid.rows.size());
  std::iota(grid.samples.begin(), grid.samples.end(), 0);
  if (!timeline.nanoseconds.empty() && !grid.rows.empty()) {
    grid.times = sort_by_time(grid.rows, timeline, notes);
    space_rows(grid, notes);
  }
  grid.size = grid.samples.empty() ? 0 : grid.samples.back() + 1;
  return grid;
}

}  // namespace kalta::scanning
