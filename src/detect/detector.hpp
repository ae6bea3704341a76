#pragma once

// The detector of one series: measures, then calibration, then events.

#include <cstdint>
#include <optional>
#include <vector>

#include "detect/event.hpp"
#include "detect/expectation.hpp"
#include "detect/plan.hpp"
#include "kalta/execution.hpp"
#include "runtime/monitor.hpp"

namespace kalta::detect {

/// With fewer readings than this, the measures have too few peaks to compare.
inline constexpr std::int64_t fewest_to_judge = 20;

struct Request {
  Plan plan;
  double threshold = 0;
  /// How many events under the threshold to return too.
  std::int64_t spare = 0;
};

struct Findings {
  std::vector<Event> events;
  /// For each sample; NaN where there is no reading. It is over the threshold in the events that
  /// are, and nowhere else.
  std::vector<float> scores;
  Expectation expectation;
  /// The standard deviation of normal data around that expectation.
  double deviation = 0;
};

/// Call it in an arena. It advances `monitor` by the seconds of the plan.
Findings examine(const Series& series, const Series* baseline, const Request& request,
                 const Execution& execution, runtime::Monitor& monitor);

/// Adds `event` to the findings, joined with those that it overlaps.
void add_event(Event event, double threshold, Findings& findings);

}  // namespace kalta::detect
