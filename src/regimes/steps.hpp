#pragma once

#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "regimes/trace.hpp"

namespace kalta::regimes {

/// A break in a trace.
struct Step {
  /// The times of the points on either side of it.
  double last_time = 0;
  double next_time = 0;
  /// The levels on either side of it.
  double before = 0;
  double after = 0;
  /// The jump; for a bend, how far the trace departs from its old course, on average.
  double size = 0;
  /// The standard deviation about the lines on either side.
  double noise = 0;
  bool is_bend = false;
};

struct StepOptions {
  /// The fewest points in a regime.
  std::int64_t shortest = 0;
  bool bends = false;
};

/// The significant breaks, in order. The caller judges whether their size matters.
std::vector<Step> find_steps(Trace trace, const StepOptions& options, const Execution& execution);

}  // namespace kalta::regimes
