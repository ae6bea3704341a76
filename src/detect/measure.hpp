#pragma once

#include <map>
#include <span>
#include <vector>

#include "detect/curve.hpp"
#include "detect/plan.hpp"
#include "detect/signals.hpp"
#include "kalta/execution.hpp"
#include "runtime/monitor.hpp"

namespace kalta::detect {

/// What a measure is given besides the signals that it measures.
struct Context {
  const Subject& subject;
  const Plan& plan;
  const Execution& execution;
  /// It counts nominal seconds.
  runtime::Monitor& monitor;
  /// What measuring the baseline leaves for measuring the series, by window.
  mutable std::map<std::int64_t, std::vector<float>> baseline_distances;
};

/// A way in which a series can be odd. It is applied to the reference, whose curves calibrate it,
/// and to the series, and must return the same kinds of curve for both.
///
/// A cell's value depends only on the samples within its reach and on the reference, so the latest
/// rows of a stream can be measured by themselves.
using Measure = std::vector<Curve> (*)(const Signals& signals, const Context& context);

std::span<const Measure> all_measures();

}  // namespace kalta::detect
