#include "table/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>
#include <tuple>

#include "core/values.hpp"
#include "kalta/error.hpp"
#include "table/clock_changes.hpp"
#include "table/roles/row_sample.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using RowList = std::vector<std::int64_t>;
using Times = std::vector<std::int64_t>;
using Nanoseconds = std::chrono::duration<double, std::nano>;

// Long gaps are shortened until the grid has at most this many samples for each row.
constexpr double most_samples_a_row = 6;

// The usual step, or for rows that come at no steady pace, a step that few of them exceed.
struct Pace {
  double step;
  bool is_steady;
};

Pace pace_of(const std::vector<double>& steps) {
  const double step = usual_step(steps);
  double pauses = 0;
  double samples = 0;
  const double longest = detail::quantile(steps, 0.95);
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
  }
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

detail::Run Grid::places(detail::Run run) const {
  const auto place_of = [&](std::int64_t sample) {
    return std::ranges::lower_bound(samples, sample) - samples.begin();
  };
  const std::int64_t first = place_of(run.start);
  const std::int64_t end = place_of(run.end());
  if (end > first) return {first, end - first};
  const std::int64_t before = std::max<std::int64_t>(first - 1, 0);
  return {before, std::min(first + 1, std::ssize(rows)) - before};
}

Stretch Grid::stretch(detail::Run run) const {
  const detail::Run own = places(run);
  const auto first = rows.begin() + own.start;
  const auto end = rows.begin() + own.end();
  const auto [lowest, highest] = std::minmax_element(first, end);
  const std::int64_t span = *highest - *lowest + 1;
  if (span <= 4 * own.length || is_among_others) return {*lowest, span, *first, end[-1]};
  // RowList that lie scattered over the file are best found from the earliest.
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

double usual_step(const std::vector<double>& steps) {
  const double median = detail::quantile(steps, 0.5);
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

std::vector<std::int64_t> ticks_of(std::span<const double> steps) {
  double largest = 0;
  for (const double step : steps) {
    if (!std::isfinite(step))
      throw InvalidArgument("a step number is not finite; give each row one");
    largest = std::max(largest, std::abs(step));
  }
  const int exponent = largest > 0 ? 60 - std::ilogb(largest) : 0;
  std::vector<std::int64_t> ticks;
  ticks.reserve(steps.size());
  for (const double step : steps) ticks.push_back(std::llround(std::ldexp(step, exponent)));
  return ticks;
}

void check_lengths(const Table& table) {
  if (table.columns.empty()) throw InvalidArgument("the table has no columns");
  const auto check = [&](std::int64_t count, std::string_view what) {
    if (count == table.rows()) return;
    throw InvalidArgument(
        fmt::format("there are {} values but {} {}; give one for each", table.rows(), count, what));
  };
  for (const Column& column : table.columns) check(column.values.size(), "in another column");
  if (!table.times.nanoseconds.empty()) check(std::ssize(table.times.nanoseconds), "times");
  if (!table.steps.empty()) check(std::ssize(table.steps), "steps");
  if (table.ids.empty()) return;
  check(std::ssize(table.id_of_row), "ids");
  for (const std::int64_t id : table.id_of_row) {
    if (id >= 0 && id < std::ssize(table.ids)) continue;
    throw InvalidArgument(fmt::format("id_of_row holds {}; use places in ids", id));
  }
}

GridMaker::GridMaker(const Table& table)
    : table_(table), is_steps_(table.times.nanoseconds.empty() && !table.steps.empty()) {
  check_lengths(table);
  if (is_steps_) ticks_ = {.nanoseconds = ticks_of(table.steps), .has_dates = false};
}

bool GridMaker::ids_are_series() const {
  constexpr std::int64_t rows_of_a_long_stretch = 200;
  const Times& times = timeline().nanoseconds;
  if (table_.ids.size() < 2 || times.empty()) return table_.ids.size() > 1;
  const RowSample sample(table_.rows(), times);
  const Groups all = sample.groups_by([](std::int64_t) { return 0; });
  const Groups ids = sample.groups_by([&](std::int64_t row) { return table_.id_of_row[row]; });
  const Mixing mixing = sample.mixing(all, ids, nullptr);
  // Ids that take turns for long, without a break in the pace, are the states of one series.
  if (mixing.returns > 0) return mixing.alternates() || !mixing.is_steady;
  return sample.repeats(all) > sample.repeats(ids) ||
         table_.rows() >= rows_of_a_long_stretch * std::ssize(table_.ids) || !mixing.is_steady;
}

std::vector<RowList> GridMaker::rows_of_series(bool by_id) const {
  std::vector<RowList> rows(by_id ? table_.ids.size() : 1);
  if (!by_id) rows.front().reserve(table_.rows());
  for (std::int64_t row = 0; row < table_.rows(); ++row)
    rows[by_id ? table_.id_of_row[row] : 0].push_back(row);
  return rows;
}

Times GridMaker::sort_by_time(RowList& rows, Notes& notes) const {
  const Timeline& timeline = this->timeline();
  std::int64_t newer_first = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const auto order = timeline.nanoseconds[rows[i]] <=> timeline.nanoseconds[rows[i - 1]];
    newer_first += std::is_gt(order) ? -3 : std::is_lt(order) ? 1 : 0;
  }
  if (newer_first > 0) {
    std::reverse(rows.begin(), rows.end());
    notes.emplace_back("The rows run from newest to oldest, and were taken in the order of time.");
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
                  counted(falls, "place"), rows[stray - times.begin()]));
  std::stable_sort(pairs.begin(), pairs.end(), [](auto a, auto b) { return a.first < b.first; });
  for (std::size_t i = 0; i < rows.size(); ++i) std::tie(times[i], rows[i]) = pairs[i];
  return times;
}

Grid GridMaker::grid_of(RowList rows, Notes& notes) const {
  Grid grid{.rows = std::move(rows)};
  grid.samples.resize(grid.rows.size());
  std::iota(grid.samples.begin(), grid.samples.end(), 0);
  if (!timeline().nanoseconds.empty() && !grid.rows.empty()) {
    grid.times = sort_by_time(grid.rows, notes);
    space_rows(grid, notes);
  }
  grid.size = grid.samples.empty() ? 0 : grid.samples.back() + 1;
  return grid;
}

}  // namespace kalta::tables
