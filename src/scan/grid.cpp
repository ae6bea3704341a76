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

// Long gaps are shortened until the grid has at most this many samples for each row.
constexpr double most_samples_a_row = 8;

// For later >= earlier. Times over 292 years apart would overflow a signed difference.
double interval(std::int64_t earlier, std::int64_t later) {
  return static_cast<double>(static_cast<std::uint64_t>(later) - earlier);
}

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

// How many samples each row lies after the one before. Counting from row to row, and not from the
// start, keeps a drifting clock or months of unequal length from making gaps.
std::vector<double> advances(const Times& times, double step) {
  std::vector<double> counts(times.size());
  std::int64_t sample_time = times.front();
  for (std::size_t i = 1; i < times.size(); ++i) {
    counts[i] = std::round(interval(sample_time, times[i]) / step);
    if (counts[i] > 0) sample_time = times[i];
  }
  const double room = most_samples_a_row * times.size();
  for (double longest = room; std::accumulate(counts.begin(), counts.end(), 0.0) > room;
       longest = std::floor(longest / 2)) {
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
  notes.push_back(fmt::format(
      "The times have {}; the longest is {}, after row {}.", io::counted(count, "gap"),
      format_duration(std::chrono::duration<double, std::nano>(longest)), before_longest));
}

void fill_samples(Grid& grid, std::span<const double> values, Notes& notes) {
  grid.values.assign(grid.samples.back() + 1, NAN);
  std::int64_t shared = 0;
  std::int64_t first_shared = 0;
  double readings = 0;
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    if (i == 0 || grid.samples[i] != grid.samples[i - 1]) {
      readings = 0;
    } else if (shared++ == 0) {
      first_shared = grid.rows[i];
    }
    const double value = values[grid.rows[i]];
    double& mean = grid.values[grid.samples[i]];
    if (!std::isnan(value)) mean = ++readings == 1 ? value : mean + (value - mean) / readings;
  }
  if (shared == 0) return;
  notes.push_back(fmt::format("Averaged {} with another of the same time step, first row {}.",
                              io::counted(shared, "row"), first_shared));
}

}  // namespace

Stretch Grid::stretch(std::int64_t start, std::int64_t length) const {
  const auto row_at = [&](std::int64_t sample) {
    return rows.begin() +
           (std::lower_bound(samples.begin(), samples.end(), sample) - samples.begin());
  };
  const auto first = std::min(row_at(start), rows.end() - 1);
  const auto end = std::max(row_at(start + length), first + 1);
  const auto [lowest, highest] = std::minmax_element(first, end);
  const std::int64_t span = *highest - *lowest + 1;
  if (span <= 4 * (end - first) || is_among_others) return {*lowest, span, *first, end[-1]};
  // Rows that lie scattered over the file are best found from the earliest.
  return {*first, std::min<std::int64_t>(end - first, *highest - *first + 1), *first, end[-1]};
}

void Grid::keep(const std::vector<bool>& wanted) {
  Grid kept{.step = step, .is_among_others = is_among_others};
  std::size_t i = 0;
  for (std::int64_t sample = 0; sample < std::ssize(values); ++sample) {
    for (; i < rows.size() && samples[i] == sample; ++i) {
      if (!wanted[sample]) continue;
      kept.rows.push_back(rows[i]);
      kept.samples.push_back(std::ssize(kept.values));
    }
    if (wanted[sample]) kept.values.push_back(values[sample]);
  }
  *this = std::move(kept);
}

Grid make_grid(std::span<const double> values, Rows rows, const Timeline& timeline, Notes& notes) {
  Grid grid{.rows = std::move(rows)};
  grid.samples.resize(grid.rows.size());
  std::iota(grid.samples.begin(), grid.samples.end(), 0);
  if (timeline.nanoseconds.empty()) {
    fill_samples(grid, values, notes);
    return grid;
  }

  const Times times = sort_by_time(grid.rows, timeline, notes);
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = interval(times[i - 1], times[i]);
    if (step > 0) steps.push_back(step);
  }
  if (steps.size() * 3 < times.size() * 2) {
    notes.emplace_back(
        "Many rows share their time, so the rows were taken as evenly spaced. If they come from "
        "several sensors, set --id-column.");
    const double span = interval(times.front(), times.back());
    // The rows of the last time take as long as the others.
    const double step = span / steps.size() * (steps.size() + 1) / times.size();
    if (span > 0) grid.step = std::chrono::duration<double, std::nano>(step);
  } else {
    const double step = usual_step(steps);
    grid.step = std::chrono::duration<double, std::nano>(step);
    const std::vector<double> counts = advances(times, step);
    std::partial_sum(counts.begin(), counts.end(), grid.samples.begin());
    note_gaps(grid.rows, times, step, notes);
  }
  fill_samples(grid, values, notes);
  return grid;
}

}  // namespace kalta::scanning
