#include "scan/repair.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "io/text.hpp"
#include "mining/values.hpp"

namespace kalta::scanning {
namespace {

using mining::Run;

// The windows that hold no gap, as a share of those that the same readings would give in one piece.
double clear_share(std::span<const double> values, std::int64_t window) {
  std::int64_t clear = 0;
  std::int64_t streak = 0;
  for (const double value : values) {
    streak = std::isnan(value) ? 0 : streak + 1;
    if (streak >= window) ++clear;
  }
  return clear / std::max(static_cast<double>(mining::count_finite(values) - window + 1), 1.0);
}

std::int64_t interpolate(std::vector<double>& values, std::int64_t longest) {
  std::int64_t count = 0;
  for (const Run gap : mining::gaps(values)) {
    if (gap.length > longest || gap.start == 0 || gap.end() == std::ssize(values)) continue;
    for (std::int64_t i = 0; i < gap.length; ++i) {
      values[gap.start + i] =
          std::lerp(values[gap.start - 1], values[gap.end()], (i + 1.0) / (gap.length + 1));
    }
    ++count;
  }
  return count;
}

// One sample marks a gap as well as many, and costs less.
void shorten_gaps(Grid& grid, std::int64_t length) {
  std::vector<bool> wanted(grid.values.size(), true);
  for (const Run gap : mining::gaps(grid.values)) {
    std::fill(wanted.begin() + gap.start + length, wanted.begin() + gap.end(), false);
  }
  grid.keep(wanted);
}

}  // namespace

bool mask_stuck_runs(Grid& grid, std::int64_t window, Notes& notes) {
  const std::vector<Run> runs =
      mining::constant_runs(grid.values, std::max<std::int64_t>(window / 2, 8));
  if (runs.empty()) return false;
  std::int64_t flat = 0;
  for (const Run run : runs) flat += run.length;
  const std::int64_t readings = mining::count_finite(grid.values);
  // A valve, a rain gauge or a solar panel at night is flat again and again.
  const bool is_habit = runs.size() >= 8 && flat * 10 >= readings;
  if (is_habit || readings - flat < 4 * window) {
    notes.push_back(
        fmt::format("The series lies flat for {}% of the time, which was taken as normal.",
                    100 * flat / readings));
    return false;
  }

  const Run longest =
      *std::max_element(runs.begin(), runs.end(), [](Run a, Run b) { return a.length < b.length; });
  const Stretch rows = grid.stretch(longest.start, longest.length);
  notes.push_back(fmt::format("Left out {} of one value; the longest is {} from row {}.",
                              io::counted(std::ssize(runs), "stuck run"),
                              io::counted(rows.length, "row"), rows.start));
  for (const Run run : runs) std::fill_n(grid.values.begin() + run.start, run.length, NAN);
  return true;
}

WindowChoice choose_window_for(const Grid& grid) {
  const WindowChoice first = choose_window(grid.values);
  Grid masked = grid;
  Notes repeated_later;
  return mask_stuck_runs(masked, first.window, repeated_later) ? choose_window(masked.values)
                                                               : first;
}

double deal_with_gaps(Grid& grid, std::int64_t window, Notes& notes) {
  const std::int64_t readings = mining::count_finite(grid.values);
  if (readings == std::ssize(grid.values)) return 1;

  if (clear_share(grid.values, window) < 0.8) {
    const std::int64_t longest = std::min(std::max<std::int64_t>(window / 8, 2), window - 1);
    std::vector<double> filled = grid.values;
    const std::int64_t count = interpolate(filled, longest);
    if (clear_share(filled, window) < 0.5) {
      notes.emplace_back("Most windows would hold a gap, so the readings were joined end to end.");
      const double share = static_cast<double>(readings) / grid.values.size();
      shorten_gaps(grid, 0);
      if (grid.step) *grid.step /= share;
      return share;
    }
    grid.values = std::move(filled);
    if (count > 0) {
      notes.push_back(fmt::format("Interpolated {} of up to {}.", io::counted(count, "gap"),
                                  io::counted(longest, "sample")));
    }
  }
  if (const auto left = std::ssize(mining::gaps(grid.values)); left > 0) {
    notes.push_back(fmt::format("Windows that reach into a gap were not scored ({}).",
                                io::counted(left, "gap")));
    shorten_gaps(grid, 1);
  }
  return 1;
}

}  // namespace kalta::scanning
