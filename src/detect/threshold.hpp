#pragma once

// The scores of the measures have no known law, so the threshold is measured: on the healthy parts
// of real recordings for a rate of 5%, and on generated series for how it grows from there. See
// benchmarks/scan_labelled.py and scan_quality.py.

#include <cmath>

namespace kalta::detect {

/// By what factor the threshold must rise for so many series.
inline double allowance_for(double series) { return std::pow(series, 0.075); }

/// The score that normal data exceeds, anywhere in so many series, with a chance of about `rate` at
/// most.
inline double threshold_for(double rate, double series, bool has_baseline) {
  return (has_baseline ? 2.3 : 2.4) * std::pow(0.05 / rate, 0.1) * allowance_for(series);
}

}  // namespace kalta::detect
