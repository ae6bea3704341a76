#include "scan/clock.hpp"

#include <algorithm>
#include <cmath>

#include "table/clock_changes.hpp"

namespace kalta::scanning {
namespace {

constexpr double seconds_a_day = 86'400;

// One sample near three in the morning of each Sunday on which the clocks may change.
std::vector<std::int64_t> possible_changes(const Grid& grid, double zone_seconds) {
  std::vector<std::int64_t> samples;
  const auto day_of = [&](std::size_t i) {
    return std::floor((grid.times[i] / 1e9 + zone_seconds - 3 * 3600) / seconds_a_day);
  };
  for (std::size_t i = 1; i < grid.times.size(); ++i) {
    const double day = day_of(i);
    if (day == day_of(i - 1) || std::abs(day) > 100'000) continue;
    // An office has no rows before the Monday.
    for (double each = std::max(day_of(i - 1) + 1, day - 2); each <= day; ++each) {
      if (tables::clocks_may_change(std::llround(each * seconds_a_day) * 1'000'000'000))
        samples.push_back(grid.samples[i]);
    }
  }
  return samples;
}

}  // namespace

double slot_seconds_for(double step) {
  const double in_a_day = std::round(seconds_a_day / step);
  return in_a_day >= 1 && std::abs(in_a_day * step / seconds_a_day - 1) < 0.02
             ? seconds_a_day / in_a_day
             : step;
}

detect::Clock make_clock(const Grid& grid, const Timeline& timeline, double slot_seconds) {
  if (grid.times.empty()) return {};
  if (!grid.is_steady) return {.slot_seconds = NAN};
  const bool has_zone =
      !timeline.utc_offsets.empty() && timeline.utc_offsets[grid.rows.front()] != Timeline::no_zone;
  const double zone_seconds = has_zone ? 60.0 * timeline.utc_offsets[grid.rows.front()] : 0;
  // Times are counted from one of the rows, so that their rounding does not depend on the epoch.
  const std::int64_t origin = grid.times[grid.times.size() / 2];
  const std::int64_t origin_slot = std::llround((origin / 1e9 + zone_seconds) / slot_seconds);

  detect::Clock clock{.slots = std::vector<std::int64_t>(grid.size), .slot_seconds = slot_seconds};
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    if (i > 0 && grid.samples[i] == grid.samples[i - 1]) continue;
    const double since = grid.times[i] < origin ? -tables::interval(grid.times[i], origin)
                                                : tables::interval(origin, grid.times[i]);
    const std::int64_t slot =
        origin_slot + std::llround(std::clamp(since / 1e9 / slot_seconds, -1e18, 1e18));
    const auto next = std::find_if(grid.samples.begin() + i, grid.samples.end(),
                                   [&](std::int64_t sample) { return sample > grid.samples[i]; });
    const std::int64_t end = next == grid.samples.end() ? grid.size : *next;
    for (std::int64_t sample = grid.samples[i]; sample < end; ++sample)
      clock.slots[sample] = slot + sample - grid.samples[i];
  }
  if (timeline.has_dates && slot_seconds <= seconds_a_day) {
    clock.slots_a_day = seconds_a_day / slot_seconds;
    if (std::abs(clock.slots_a_day - std::round(clock.slots_a_day)) < 1e-6)
      clock.slots_a_day = std::round(clock.slots_a_day);
    clock.possible_changes = possible_changes(grid, zone_seconds);
  }
  return clock;
}

}  // namespace kalta::scanning
