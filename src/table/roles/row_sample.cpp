#include "table/roles/row_sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "table/cells/calendar.hpp"
#include "table/grid.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {
namespace {

template <class Code>
Groups numbered(std::size_t size, Code code) {
  Groups groups;
  std::unordered_map<std::int64_t, std::int64_t> known;
  for (std::size_t i = 0; i < size; ++i)
    groups.of_row.push_back(known.try_emplace(code(i), known.size()).first->second);
  groups.count = std::ssize(known);
  return groups;
}

// Whole stretches of time keep the rows that share a time, or take turns, together.
std::vector<std::int64_t> rows_of_stretches(std::int64_t rows,
                                            std::span<const std::int64_t> times) {
  constexpr std::int64_t most_rows = 60'000;
  constexpr std::int64_t stretches = 8;
  constexpr std::int64_t probes = 1 << 14;
  const auto time_of = [&](std::int64_t row) { return times.empty() ? row : times[row]; };
  std::vector<std::int64_t> chosen;
  if (rows <= most_rows) {
    chosen.resize(rows);
    std::iota(chosen.begin(), chosen.end(), 0);
    return chosen;
  }
  std::vector<std::int64_t> quantiles;
  for (std::int64_t i = 0; i < probes; ++i) quantiles.push_back(time_of(i * rows / probes));
  std::ranges::sort(quantiles);
  const std::int64_t width = std::max<std::int64_t>(probes * most_rows / stretches / rows, 1);
  std::array<std::pair<std::int64_t, std::int64_t>, stretches> ranges{};
  for (std::int64_t i = 0; i < stretches; ++i) {
    const std::int64_t first = i * (probes - 1 - width) / (stretches - 1);
    ranges.at(i) = {quantiles[first], quantiles[first + width]};
  }
  std::optional<std::int64_t> last_time;
  bool is_within = false;
  for (std::int64_t row = 0; row < rows && std::ssize(chosen) < 10 * most_rows; ++row) {
    const std::int64_t time = time_of(row);
    if (time != last_time)
      is_within = std::ranges::any_of(
          ranges, [&](auto range) { return time >= range.first && time <= range.second; });
    last_time = time;
    if (is_within) chosen.push_back(row);
  }
  return chosen;
}

/// Follows the rows of each group through time.
class Walk {
 public:
  explicit Walk(std::int64_t groups) : last_(groups) {}

  void add(std::int64_t group, std::int64_t time, double value, bool counts_for_pace) {
    Last& last = last_[group];
    const double step = last.rows++ > 0 ? interval(last.time, time) : NAN;
    if (step > 0 && last.step > 0 && counts_for_pace) {
      ++steps_;
      steady_steps_ += std::abs(step - last.step) < step / 4 ? 1 : 0;
    }
    if (const double move = std::abs(value - last.value); std::isfinite(move)) {
      ++moves_;
      distance_ += move;
    }
    last = {last.rows, time, step > 0 ? step : last.step,
            std::isfinite(value) ? value : last.value};
    if (step > 0) shortest_step_ = std::min(shortest_step_, step);
  }

  [[nodiscard]] bool is_steady() const { return steps_ > 0 && steady_steps_ >= 0.8 * steps_; }
  [[nodiscard]] double mean_move() const { return distance_ / moves_; }
  [[nodiscard]] double shortest_step() const { return shortest_step_; }

 private:
  struct Last {
    std::int64_t rows = 0;
    std::int64_t time = 0;
    double step = NAN;
    double value = NAN;
  };

  std::vector<Last> last_;
  double steps_ = 0;
  double steady_steps_ = 0;
  double moves_ = 0;
  double distance_ = 0;
  double shortest_step_ = HUGE_VAL;
};

// How often the finer group changes within a series, with the rows taken in `order`.
std::int64_t count_switches(const Groups& series, const Groups& finer,
                            const std::vector<std::int64_t>& order) {
  std::vector<std::int64_t> last(series.count, -1);
  std::int64_t switches = 0;
  for (const std::int64_t i : order) {
    const std::int64_t before = std::exchange(last[series.of_row[i]], finer.of_row[i]);
    switches += before >= 0 && before != finer.of_row[i] ? 1 : 0;
  }
  return switches;
}

}  // namespace

Groups Groups::divided_by(const Groups& other) const {
  return numbered(of_row.size(),
                  [&](std::size_t i) { return of_row[i] * other.count + other.of_row[i]; });
}

RowSample::RowSample(std::int64_t rows, std::span<const std::int64_t> times)
    : has_times_(!times.empty()), rows_(rows_of_stretches(rows, times)) {
  const auto time_of = [&](std::int64_t row) { return times[row]; };
  if (has_times_ && !std::ranges::is_sorted(rows_, {}, time_of))
    std::ranges::stable_sort(rows_, {}, time_of);
  for (const std::int64_t row : rows_) times_.push_back(has_times_ ? times[row] : row);
}

Groups RowSample::groups_by(const std::function<std::int64_t(std::int64_t)>& code) const {
  return numbered(rows_.size(), [&](std::size_t i) { return code(rows_[i]); });
}

std::int64_t RowSample::repeats(const Groups& groups) const {
  std::vector<std::int64_t> last(groups.count, -1);
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < size(); ++i) {
    const std::int64_t before = std::exchange(last[groups.of_row[i]], i);
    count += before >= 0 && times_[before] == times_[i] ? 1 : 0;
  }
  return count;
}

Mixing RowSample::mixing(const Groups& series, const Groups& labels,
                         const SeriesView* values) const {
  const Groups finer = series.divided_by(labels);
  std::vector<std::int64_t> sizes(finer.count);
  for (const std::int64_t group : finer.of_row) ++sizes[group];
  std::vector<std::int64_t> commonest(series.count, -1);
  for (std::int64_t i = 0; i < size(); ++i) {
    std::int64_t& best = commonest[series.of_row[i]];
    if (best < 0 || sizes[finer.of_row[i]] > sizes[best]) best = finer.of_row[i];
  }

  Mixing mixing;
  Walk across(series.count);
  Walk within(finer.count);
  for (std::int64_t i = 0; i < size(); ++i) {
    const bool is_minority = finer.of_row[i] != commonest[series.of_row[i]];
    const double value = values != nullptr ? value_at(*values, rows_[i]) : NAN;
    mixing.minority += is_minority ? 1 : 0;
    across.add(series.of_row[i], times_[i], value, true);
    within.add(finer.of_row[i], times_[i], value, is_minority);
  }
  std::vector<std::int64_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  mixing.switches = count_switches(series, finer, order);
  mixing.returns = mixing.switches - (finer.count - series.count);
  std::ranges::sort(order, {}, [&](std::int64_t i) { return rows_[i]; });
  mixing.is_kept_together = 3 * count_switches(series, finer, order) < mixing.switches;
  mixing.is_steady = across.is_steady();
  mixing.is_steady_within = within.is_steady();
  const double days = across.shortest_step() / nanoseconds_per_day;
  mixing.follows_calendar =
      has_times_ && mixing.is_steady && (days >= 28 || (days > 0.9 && labels.count == 7));
  if (across.mean_move() > 0) mixing.roughness = within.mean_move() / across.mean_move();
  return mixing;
}

}  // namespace kalta::tables
